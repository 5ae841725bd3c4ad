"""The manual, which is the Markdown files of docs/, and the part of it that explains each page."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.urls import ResolverMatch, reverse
from django.utils.safestring import SafeString, mark_safe

FIRST_PAGE = "README.md"
# By URL name or namespace. A name wins over a namespace.
PARTS = {
    "projects:new": "walkthrough.md#1-write-the-codebook",
    "projects:overview": "admins.md#the-guide",
    "projects:settings": "admins.md#settings",
    "projects:audit": "admins.md#settings",
    "projects:delete": "admins.md#deleting-a-project",
    "team": "admins.md#the-team",
    "team:training": "annotating.md#training-checks-and-repeats",
    "crowd": "crowds.md",
    "llm": "language-models.md",
    "rounds": "pilots.md#starting-one",
    "round_reports:meeting": "pilots.md#the-meeting",
    "round_reports": "pilots.md",
    "items": "admins.md#finding-items",
    "passages": "passages.md#read-by-label",
    "reliability:where": "passages.md#measure-agreement",
    "work": "annotating.md",
    "codebook": "codebooks.md",
    "loads": "file-formats.md",
    "gold": "curating.md",
    "gold:flags": "admins.md#flags",
    "gold:bulk": "curating.md#in-bulk",
    "gold:batch": "curating.md#in-bulk",
    "gold:feedback": "curating.md#feedback",
    "gold:releases": "curating.md#releases",
    "gold:compare": "curating.md#releases",
    "reliability": "dashboard.md",
    "models": "models.md",
    "models:prevalence": "models.md#prevalence",
    "models:thorough": "thorough-model.md",
    "acceptance": "models.md#accepting-a-models-labels",
    "trust": "trusting-a-model.md",
    "exports": "exports.md",
    "jobs": "deployment.md#operating",
    "accounts": "sign-in.md",
    "schema": "api.md",
}


class Page(NamedTuple):
    title: str
    html: SafeString


def help_url(match: ResolverMatch) -> str:
    part = PARTS.get(match.view_name) or PARTS.get(match.namespace, FIRST_PAGE)
    name, mark, heading = part.partition("#")
    return reverse("manual:page", args=[name]) + mark + heading


@cache
def list_files() -> dict[str, Path]:
    """Return the pages, pictures and example files, by the names with which pages link to them."""
    folder = settings.ASSETS / "docs"
    files = sorted(file for file in folder.rglob("*") if file.suffix in (".md", ".png", ".csv"))
    return {file.relative_to(folder).as_posix(): file for file in files}


@cache
def list_titles() -> dict[str, str]:
    """Return the pages' titles, in the order in which the first page links to them."""
    files = list_files()
    linked = re.findall(r"\]\(([\w-]+\.md)\)", _read(files[FIRST_PAGE]))
    names = [FIRST_PAGE, *linked, *(name for name in files if name.endswith(".md"))]
    return {name: _read(files[name]).partition("\n")[0].lstrip("# ") for name in names}


@cache
def render_page(name: str) -> Page:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default")
    tokens = parser.parse(_read(list_files()[name]))
    for token, content in pairwise(tokens):
        if token.type == "heading_open":
            # As GitHub makes them, so that the same links work there.
            token.attrSet("id", re.sub(r"[^\w\- ]", "", content.content.lower()).replace(" ", "-"))
        elif token.attrs.pop("style", "") == "text-align:right":
            # The content security policy allows no inline style.
            token.attrSet("class", "number")
        elif token.type == "table_open":
            token.attrSet("tabindex", "0")
    return Page(list_titles()[name], mark_safe(parser.renderer.render(tokens, parser.options, {})))


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8")
