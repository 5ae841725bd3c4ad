import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand, project_named
from annotation.errors import InputError
from annotation.rounds.names import round_named
from transfer.exporting.exports import FORMATS, KINDS, WIDE_BASES, Choice, Export, shortfall
from transfer.exporting.refi import OFFSETS
from transfer.files import check_writable, write_whole

# CSV under one of these names would open wrongly, or not at all.
_OTHER_TABLES = ("json", "ndjson", "tsv", "xls", "ods", "zsav", "rds", "rdata", "parquet")


class Command(IntercoderCommand):
    help = "Write out a project's analysis file, answers, gold, predictions, model or archive."
    example = "intercoder export hearings --what answers --output answers.xlsx"

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug", help="the project")
        add("--what", choices=KINDS, type=str.lower, help="needed unless the format is qdpx")
        add("--format", choices=FORMATS, type=str.lower, help="by --output's ending, or csv")
        add("--output", type=Path, metavar="FILE", help="instead of standard output")
        add("--question", default="", metavar="NAME", help="this question alone")
        add("--pseudonyms", action="store_true", help="in place of people's names")
        add("--wide", action="store_true", help="answers: one column per annotator")
        add("--skips", action="store_true", help='answers: add skips, with the label "(skipped)"')
        add("--round", metavar="NAME", help="answers: of this round; 0 is the first coding")
        add("--basis", default="", choices=WIDE_BASES, help="--wide: in place of the headline")
        add(
            "--codebook-version",
            default="",
            metavar="N",
            help='answers: measure the items first answered under this version, or "all"',
        )
        add("--release", default="", metavar="NAME", help="gold: as this release froze it")
        add("--splits", action="store_true", help="gold: add a column of train, dev or test")
        add("--codes", action="store_true", help="analysis: labels as their numeric codes")
        add("--predictions", action="store_true", help="analysis: let the model fill open items")
        add("--model", default="", metavar="NAME", help="this model, not the one in use")
        add("--offsets", default="", choices=OFFSETS, help="qdpx: utf16 for NVivo")
        add("--whole-documents", action="store_true", help="qdpx: one text for each document")
        add("--label", default="", help="corrected: the label to correct for the model's errors")

    def handle(self, *, slug: str, output: Path | None, **options: Any) -> None:
        output = None if str(output) == "-" else output
        ending = output.suffix[1:].lower() if output else ""
        is_table = options["what"] not in ("archive", "model")
        if ending in _OTHER_TABLES and not options["format"] and is_table:
            raise InputError(
                f"Exports are not written as .{ending}: end the name in .csv, .xlsx or .jsonl, "
                "or give --format."
            )
        options["format"] = options["format"] or (ending if ending in FORMATS else "csv")
        if not options["what"] and options["format"] != "qdpx":
            raise InputError(f"Say what to export with --what: {', '.join(KINDS)}.")
        options["what"] = options["what"] or "project"
        options["bom"] = output is not None
        options["version"] = options["codebook_version"]
        project = project_named(slug)
        if (round := options["round"]) is not None:
            options["round"] = 0 if str(round) == "0" else round_named(project, str(round)).number
        choice = Choice(**{field.name: options[field.name] for field in fields(Choice)})
        export = Export(project, choice, by=None)
        if output:
            check_writable(output)
            write_whole(output, export.start())
        elif sys.stdout.isatty() and not export.is_text:
            raise InputError(f"This export is not text: add --output {export.file_name}.")
        else:
            sys.stdout.buffer.writelines(export.start())
            sys.stdout.buffer.flush()
        if remark := export.remark:
            self.notice(remark)
        kind = "predictions" if choice.predictions else choice.what
        is_named = choice.release or choice.model or choice.round
        if not is_named and (why := shortfall(export.project, kind, choice.question)):
            self.notice(why)
        elif output:
            self.notice(f"Wrote {output}.")
