from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand
from annotation.db.purge import purge
from annotation.formats import ReadOptions, Source, add_read_arguments
from annotation.formats.headers import listing
from annotation.formats.options import add_scale_argument
from annotation.formats.sheet_questions import read_sheet_codebook
from annotation.models import Project
from annotation.progress import progress_bar
from annotation.projects.lifecycle import check_slug, create_project
from annotation.words import counted
from transfer.loading.loads import load_files
from transfer.loading.summaries import outcome
from transfer.sheet_projects.forms import NO_TEXTS


class Command(IntercoderCommand):
    help = "Create a project with the questions and labels in a sheet of answers, and load it."
    example = "intercoder start_project climate coding.xlsx --scale tone=ordinal --preview"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="a short name for addresses and commands")
        parser.add_argument("files", nargs="+", metavar="FILE")
        parser.add_argument("--name", default="", help="the name on its pages")
        parser.add_argument(
            "--preview", action="store_true", help="list the questions, and store nothing"
        )
        add_scale_argument(parser)
        add_read_arguments(parser)

    def handle(self, *, slug: str, files: list[str], name: str, **options: Any) -> None:
        check_slug(slug)
        sources = [Source.open(file) for file in files]
        found = read_sheet_codebook(sources, ReadOptions.from_arguments(options), options["scale"])
        lines = [
            f"{one['name']} ({counted(one['answers'], 'answer')}): {one['takes']}"
            + f": {listing(one['labels'], 12)}" * bool(one["labels"])
            for one in found.describe()
        ]
        notices = found.notices + [NO_TEXTS] * (not found.has_texts)
        if not options["preview"]:
            project = create_project(slug=slug, name=name, codebook=found.codebook)
            lines.append(f"Created {slug}.")
            if found.has_texts:
                summary = _load_or_remove(project, sources, found.options)
                notices = [*found.codebook_notices, *summary["notices"]]
                lines.append(outcome(summary))
        for notice in notices:
            self.notice(notice)
        self.stdout.write("\n".join(lines))


def _load_or_remove(project: Project, sources: list[Source], options: ReadOptions) -> Any:
    try:
        with progress_bar() as progress:
            return load_files(project, sources, options, progress=progress).summary
    except BaseException:
        purge(Project.objects.filter(pk=project.pk))
        raise
