"""What the example projects share: their files, their notice, and who works in them."""

from pathlib import Path
from typing import Any

import yaml

from annotation.accounts.users import account_named
from annotation.codebook import Codebook
from annotation.models import Member, Project
from annotation.projects.lifecycle import create_project
from annotation.team.members import add_member

NOTICE = (
    "Demo: the texts and companies are invented, the labels are model-labelled, "
    "and the annotators, curator and outside model are simulated."
)
# The visitor who signs in as "annotator" carries on the work of one of them.
ERROR_RATES = {"annotator": 0.08, "simulated-1": 0.04, "simulated-2": 0.06, "simulated-3": 0.16}


def read_yaml(name: str) -> Any:
    return yaml.safe_load((Path(__file__).parent / name).read_text(encoding="utf-8"))


def start_example(slug: str, name: str, codebook: Codebook, **settings: object) -> Project:
    """Create a project with these settings. Its fixed seed makes it the same for everyone."""
    project = create_project(slug=slug, name=name, codebook=codebook)
    for setting, value in {"notice": NOTICE, "seed": 1, **settings}.items():
        setattr(project, setting, value)
    project.save()
    return project


def join(project: Project, name: str, role: str) -> Member:
    member = add_member(project, user=account_named(name), role=role, by=None)
    member.project = project
    return member
