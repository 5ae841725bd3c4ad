"""What a user can say about a file, the same on the command line, the page and the API."""

import csv
import re
from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from annotation.codebook import SCALES
from annotation.errors import InputError

COLUMN_OPTIONS = ("item", "text", "annotator", "label", "valence", "document", "target", "date")
COLUMN_LISTS = ("wide", "label_columns", "metadata")
# Given once for each value, since a value may hold a comma.
_REPEATED = ("missing", "map")
# The options that answer the reader's questions, and what a page calls each of their values.
CHOICES = {
    "layout": {
        "columns": "Each column is an annotator",
        "rows": "Each row is an annotator",
        "rows-with-names": "Each row is an annotator, and starts with their name",
        "rows-without-names": "Each row is an annotator, and holds only answers",
        "pairs": "Each pair of columns is a variable",
        "counts": "They are counts of votes",
        "label-set": "They are the labels of one answer",
        "variables": "Each column is a variable",
        "variable-first": "The variable comes first",
        "annotator-first": "The annotator comes first",
        "code-lists": "A cell has a code for each sentence",
        "passages": "Each row is a passage",
        "file-per-annotator": "Each file or sheet is an annotator",
        "file-per-variable": "Each file or sheet is a variable",
    },
    "empty": {"missing": "Not coded", "none": "None applies"},
    "odd_codes": {"missing": "Not coded", "labels": "A label like the others"},
    "date_order": {"dmy": "Day first", "mdy": "Month first"},
    "offsets": {
        "code-points": "Code points",
        "code-points-lf": "Code points, a line break as one",
        "utf16": "UTF-16 units",
        "utf16-lf": "UTF-16 units, a line break as one",
    },
}


def _option(help: str, metavar: str = "COLUMN", default: Any = "") -> Any:
    return field(default=default, metadata={"help": help, "metavar": metavar})


@dataclass(frozen=True)
class ReadOptions:
    item: str = _option("the column of item ids")
    text: str = _option("the column of texts")
    annotator: str = _option("the column that names the annotator")
    label: str = _option("the column of labels; or one of several variables or questions")
    question: str = _option("one of the file's several variables or questions", "NAME")
    annotator_name: str = _option("whose answers a single file holds", "NAME")
    layout: str = _option(f"where the reader asks: {', '.join(CHOICES['layout'])}", "LAYOUT")
    valence: str = _option("the column of valences, when the label column holds categories")
    document: str = _option("the column that names each item's document")
    target: str = _option("the column of target companies")
    date: str = _option("the column of publication dates")
    wide: tuple[str, ...] = _option("one column per annotator", "COLUMN,COLUMN…", ())
    label_columns: tuple[str, ...] = _option("one 0/1 column per label", "COLUMN,COLUMN…", ())
    metadata: tuple[str, ...] = _option("columns to keep as metadata only", "COLUMN,COLUMN…", ())
    annotators_in_rows: bool = _option("one row per annotator, one column per item", "", False)
    no_header: bool = _option('the first row is data; columns are "column 1"…', "", False)
    texts_only: bool = _option("read no labels; keep their columns as metadata", "", False)
    missing: tuple[str, ...] = _option(
        'a label that means "not coded"; may be repeated, and may be empty', "VALUE", ()
    )
    odd_codes: str = _option("whether codes such as 99 and NA are missing or labels", "MEANING")
    empty: str = _option('whether an empty label is missing or none ("none applies")', "MEANING")
    map: tuple[str, ...] = _option("read one label as another; may be repeated", "OLD=NEW", ())
    skip_rows: tuple[str, ...] = _option("rows to pass over, by number", "ROW,ROW…", ())
    empty_is_none: bool = _option('read an empty label as "none applies" in any layout', "", False)
    count_drafts: bool = _option(
        "count all responses of an Argilla export without statuses", "", False
    )
    split: str = _option(
        "split documents into sentences (default), paragraphs (for passages), lines or none", "UNIT"
    )
    language: str = _option("the language for splitting sentences, such as de", "CODE")
    context_speakers: tuple[str, ...] = _option(
        "speakers, such as the interviewer, whose words are context and no items", "NAME,NAME…", ()
    )
    sheet: str = _option("the workbook's sheet", "NAME")
    encoding: str = _option("the text encoding, such as cp1250, if it is read wrongly", "NAME")
    date_order: str = _option("dmy or mdy, for dates such as 01/02/2024", "ORDER")
    offsets: str = _option(f"how a .qdpx counts: {', '.join(CHOICES['offsets'])}", "UNIT")

    def __post_init__(self) -> None:
        for name in ("layout", "empty", "odd_codes", "offsets"):
            if getattr(self, name) not in ("", *CHOICES[name]):
                flag = name.replace("_", "-")
                raise InputError(
                    f"--{flag} must be one of: {', '.join(CHOICES[name])}.", field=name
                )

    @property
    def empty_is_missing(self) -> bool:
        return self.empty == "missing" or "" in self.missing

    @property
    def empty_means_none(self) -> bool:
        return self.empty == "none" or self.empty_is_none

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> "ReadOptions":
        """From `vars(parsed)`, a Django command's options, or stored JSON."""
        given = {option.name: arguments.get(option.name) for option in fields(cls)}
        for name in (*COLUMN_LISTS, "skip_rows", "context_speakers", *_REPEATED):
            if isinstance(value := given[name], int | float):
                value = [value]
            elif isinstance(value, Mapping):
                value = [f"{old}={new}" for old, new in value.items()]
            elif isinstance(value, str):
                is_whole = name == "missing" or (name in _REPEATED and value)
                value = [value] if is_whole else next(csv.reader(value.splitlines()), [])
            given[name] = tuple(str(part).strip() for part in value or ())
        return cls(**{name: value for name, value in given.items() if value})


def add_read_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file (a plain layout needs none of these)")
    for option in fields(ReadOptions):
        flag, about = "--" + option.name.replace("_", "-"), dict(option.metadata)
        if option.default is False:
            group.add_argument(flag, action="store_true", help=about["help"])
        else:
            group.add_argument(
                flag, action="append" if option.name in _REPEATED else "store", **about
            )


def add_scale_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scale",
        action="append",
        default=[],
        metavar="[NAME=]SCALE",
        help=f"{', '.join(SCALES)}: for all variables or for one; may be repeated",
    )


def choice_titles(field: str | None, choices: list[str]) -> list[tuple[str, str]]:
    """Each answer to a question of the reader's, with the words for its button."""
    return [(choice, CHOICES.get(field or "", {}).get(choice, choice)) for choice in choices]


def in_page_words(message: str, names: Mapping[str, str]) -> str:
    """Return a message with the command's options called by their `names` on a page."""
    message = re.sub(r"give --(layout|empty|odd-codes) \S.*", "choose below.", message)
    message = re.sub(r'give --label (".*")', r"choose \1 below", message)
    message = re.sub(
        r"choose (one )?with (--question or )?--(label|sheet)(?!-)", "choose one below", message
    )
    return re.sub(
        r"(give )?--([a-z-]+)",
        lambda match: (
            f"{'choose ' * bool(match[1])}“{names[name]}”"
            if (name := match[2].replace("-", "_")) in names
            else match[0]
        ),
        message,
    )
