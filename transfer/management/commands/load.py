from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand, project_named
from annotation.formats import ReadOptions, Source, add_read_arguments
from annotation.formats.refi import package
from annotation.models import Project
from annotation.progress import progress_bar
from transfer.archive.archive_loader import unpack
from transfer.archive.dump import is_dump_at
from transfer.files import open_with_progress
from transfer.loading.loads import load_files
from transfer.loading.summaries import outcome
from transfer.management.commands import start_project


class Command(IntercoderCommand):
    help = (
        "Load texts, answers, gold or predictions into a project, all or nothing. Reads tables "
        "(CSV, TSV, xlsx, xls, ods, JSON, JSON Lines, SPSS, Stata), documents (txt, Markdown, "
        "docx, PDF, srt, vtt), zips of them, and exports of surveys and annotation tools. An "
        "archive makes a new project, and so does a .qdpx if the slug is new."
    )
    example = "intercoder load hearings speeches.zip coding.xlsx --wide coder1,coder2 --missing 99"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the project")
        parser.add_argument("files", nargs="+", metavar="FILE")
        parser.add_argument(
            "--replace",
            action="store_true",
            help="let the files overrule curators' decisions and annotators' earlier answers",
        )
        add_read_arguments(parser)

    def handle(self, *, slug: str, files: list[str], replace: bool, **options: Any) -> None:
        if len(files) == 1 and is_dump_at(Path(files[0])):
            self.load_archive(slug, Path(files[0]))
            return
        is_refi = all(Path(file).suffix.lower() in package.SUFFIXES for file in files)
        if is_refi and not Project.objects.filter(slug=slug).exists():
            starter = start_project.Command()
            starter.stdout, starter.stderr = self.stdout, self.stderr
            starter.handle(slug=slug, files=files, name="", preview=False, scale=[], **options)
            return
        project = project_named(slug)
        sources = [Source.open(file) for file in files]
        with progress_bar() as progress:
            progress("Reading", 0)
            read_options = ReadOptions.from_arguments(options)
            upload = load_files(project, sources, read_options, replace=replace, progress=progress)
        for notice in upload.summary["notices"]:
            self.notice(notice)
        self.stdout.write(outcome(upload.summary))

    def load_archive(self, slug: str, path: Path) -> None:
        with open_with_progress(path) as file:
            project = unpack(file, name=path.name, slug=slug)
        self.stdout.write(f"Loaded the project {slug}, with {project.item_count:,} items.")
        self.notice("Its people have no accounts here yet: let each in with add_member.")
