from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand
from annotation.formats.codebooks import read_codebook
from annotation.projects.lifecycle import create_project
from annotation.words import counted


class Command(IntercoderCommand):
    help = "Create a project."
    example = "intercoder create_project hearings --codebook values --per-item 3"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="a short name for addresses and commands")
        parser.add_argument("--codebook", required=True, help="values, headlines, or a file")
        parser.add_argument("--name", default="", help="the name on its pages")
        parser.add_argument("--per-item", type=int, default=2, help="answers per item (2)")
        parser.add_argument("--blind-share", type=float, default=0.2, help="from 0 to 1 (0.2)")
        parser.add_argument(
            "--language", default="", metavar="CODE", help="such as de; by default, the texts tell"
        )

    def handle(self, *, slug: str, codebook: str, name: str, **options: Any) -> None:
        notices: list[str] = []
        project = create_project(
            slug=slug,
            name=name,
            codebook=read_codebook(codebook, notices=notices),
            per_item=options["per_item"],
            blind_share=options["blind_share"],
            language=options["language"],
        )
        for notice in notices:
            self.notice(notice)
        book = project.codebook
        parts, word = (
            (book.question().labels, "label") if book.is_plain else (book.in_use, "question")
        )
        self.notice(f"Created {slug} with {counted(len(parts), word)}.")
