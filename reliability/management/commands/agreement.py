import gc
from typing import Any

from django.core.management.base import CommandParser

from annotation import formats
from annotation.formats import limits
from annotation.formats.options import add_scale_argument
from annotation.plain_command import PlainCommand
from reliability.management.output import add_output_arguments, print_report
from reliability.report.from_file import file_report
from reliability.trust.verdict import add_epsilon_argument


class Command(PlainCommand):
    help = "Print the reliability report for any file of answers. Needs no project."
    example = "intercoder agreement answers.xlsx --wide Ana,Bo,Cy --scale ordinal"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "files",
            nargs="+",
            metavar="FILE",
            help="a table of answers, another tool's export, or a file for each annotator",
        )
        parser.add_argument("--codebook", help="values, headlines or a file; else the labels found")
        add_scale_argument(parser)
        add_epsilon_argument(parser)
        add_output_arguments(parser)
        formats.add_read_arguments(parser)

    def run_from_argv(self, argv: list[str]) -> None:
        # The process ends with the report, so looking for garbage, now or at exit, only delays it.
        gc.disable()
        # Once a block this large has been freed, the C library keeps smaller ones for the next
        # array. Getting each anew from the system takes a tenth of a large report's time.
        bytes(30 * limits.MEGABYTE)
        super().run_from_argv(argv)
        gc.freeze()

    def handle(self, *args: Any, **options: Any) -> None:
        codebook = formats.read_codebook(options["codebook"]) if options["codebook"] else None
        reading = formats.ReadOptions.from_arguments(options)
        report = file_report(
            options["files"], reading, codebook, options["scale"], options["epsilon"]
        )
        for notice in report["notices"]:
            self.notice(notice)
        print_report(report, options, self.stdout)
