"""What a user sees of the stored installation, by commands and the API alone.

`python -m tests.stored.full.observations OUTPUT` writes the observations as JSON. It is one
process, since starting one for each export would be slow.
"""

import csv
import gc
import io
import json
import os
import sys
import tempfile
from pathlib import Path

import django
from django.core.management import call_command

EXPORTS = (
    "answers",
    "answers --skips --pseudonyms",
    "answers --round 1",
    "answers --wide",
    "gold",
    "gold --release Pilot --splits",
    "gold --release Final",
    "predictions",
    "predictions --model outside",
    "history",
)
EXPORTS_AFTER_UNDO = ("answers --skips", "gold", "predictions --model outside", "history")
LISTS = (
    *("decisions", "batches", "releases", "models", "members", "training/results"),
    *("codebook/versions", "codebook/rounds", "loads"),
)
ALL_VERSIONS = ("--codebook-version", "all")
NEW_TEXTS = ("The coach and the striker.", "A loan from the bank.", "Rain, then frost.")


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()


def exported(slug, what):
    options = what.split()
    # Version 0.1 pooled all versions of the codebook, and its wide table had the latest answers.
    if options[0] == "answers":
        options += [*ALL_VERSIONS, *["--basis", "latest"] * ("--wide" in options)]
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "out.csv"
        run("export", slug, "--what", *options, "--output", output)
        with output.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


class Caller:
    """One person's calls to one project."""

    def __init__(self, slug, name, role="annotator"):
        from rest_framework.test import APIClient

        token = run("add_member", slug, name, "--role", role, "--token").split()[-1]
        self.base = f"/api/v1/projects/{slug}/"
        self.client = APIClient(SERVER_NAME="localhost", HTTP_AUTHORIZATION=f"Token {token}")

    def __call__(self, method, route, body=None, **options):
        reply = getattr(self.client, method)(self.base + route, body, **options)
        assert reply.status_code < 300, (route, reply.content)
        return reply.json() if reply.content else None

    def list(self, route):
        found = self("get", f"{route}/?limit=1000")
        return found["results"] if isinstance(found, dict) else found


def state(slug, exports):
    return {
        "report": json.loads(run("report", slug, "--json", *ALL_VERSIONS)),
        "exports": {what: exported(slug, what) for what in exports},
    }


def predicted(caller):
    """By the stored model: no job runs but the one that answers."""
    from annotation.jobs.runner import catch_up
    from annotation.models import Job

    before = list(Job.objects.values_list("id", flat=True))
    task = caller("post", "models/predict/", {"texts": [{"text": text} for text in NEW_TEXTS]})
    catch_up(Job.objects.exclude(id__in=before))
    return caller("get", f"models/tasks/{task['id']}/")["result"]["predictions"]


def observe():
    from annotation.jobs.runner import catch_up

    seen = {"opened": state("study", EXPORTS)}
    kim = Caller("study", "kim", "admin")
    seen["predicted"] = predicted(kim)
    seen["lists"] = {route: kim.list(route) for route in LISTS}
    (decision,) = (one for one in seen["lists"]["decisions"] if one["note"] == "Undo me")
    kim("post", f"decisions/{decision['id']}/undo/")
    (batch,) = seen["lists"]["batches"]
    kim("post", f"batches/{batch['id']}/undo/")
    seen["decisions undone"] = state("study", EXPORTS_AFTER_UNDO)
    # An archive holds neither uploads, nor jobs, nor other projects.
    if seen["lists"]["loads"]:
        seen["undo said"] = [run("undo_load", "study") for _ in range(2)]
        seen["loads undone"] = state("study", EXPORTS_AFTER_UNDO)
        catch_up()
        seen["jobs done"] = state("waiting", ("answers", "gold --release Waiting"))
        seen["jobs done"]["batches"] = Caller("waiting", "kim", "admin").list("batches")
    return seen


if __name__ == "__main__":
    os.environ.update(DJANGO_SETTINGS_MODULE="intercoder.settings", INTERCODER_EMBEDDINGS="off")
    # As the command does.
    gc.set_threshold(50_000)
    django.setup()
    Path(sys.argv[1]).write_text(json.dumps(observe()))
