import gc
from typing import Any

from django.core.management.base import CommandParser

from annotation import formats
from annotation.codebook import SCALES
from annotation.commands import IntercoderCommand
from reliability.printing import add_output_arguments, printed
from reliability.report.from_file import file_report


class Command(IntercoderCommand):
    help = "Print the reliability report for any file of answers. Needs no project."
    example = "intercoder agreement answers.xlsx --wide Ana,Bo,Cy --scale ordinal"
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="a table of answers, or another tool's export")
        parser.add_argument("--codebook", help="values, headlines or a file; else the labels found")
        parser.add_argument("--scale", choices=SCALES, help="in place of the codebook's distance")
        add_output_arguments(parser)
        formats.add_read_arguments(parser)

    def run_from_argv(self, argv: list[str]) -> None:
        # The process ends with the report, so looking for garbage, now or at exit, only delays it.
        gc.disable()
        super().run_from_argv(argv)
        gc.freeze()

    def handle(self, *args: Any, **options: Any) -> str:
        codebook = formats.read_codebook(options["codebook"]) if options["codebook"] else None
        reading = formats.ReadOptions.from_arguments(options)
        report = file_report(options["file"], reading, codebook, options["scale"] or "")
        for notice in report["notices"]:
            self.notice(notice)
        return printed(report, options)
