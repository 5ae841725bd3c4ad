"""What a user can say about a file, the same on the command line, the page and the API."""

import csv
import re
from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

COLUMN_OPTIONS = ("item", "text", "annotator", "label", "valence", "document", "target", "date")
COLUMN_LISTS = ("wide", "label_columns", "metadata")


def _option(help: str, metavar: str = "COLUMN", default: Any = "") -> Any:
    return field(default=default, metadata={"help": help, "metavar": metavar})


@dataclass(frozen=True)
class ReadOptions:
    item: str = _option("the column of item ids")
    text: str = _option("the column of texts")
    annotator: str = _option("the column that names the annotator")
    label: str = _option("the column of labels; or one of several variables or questions")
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
    empty_is_none: bool = _option('read an empty label as "none applies" in any layout', "", False)
    count_drafts: bool = _option(
        "count all responses of an Argilla export without statuses", "", False
    )
    split: str = _option("split documents into sentences (default), paragraphs or lines", "UNIT")
    sheet: str = _option("the workbook's sheet", "NAME")
    encoding: str = _option("the text encoding, such as cp1250, if it is read wrongly", "NAME")
    date_order: str = _option("dmy or mdy, for dates such as 01/02/2024", "ORDER")

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> "ReadOptions":
        """From `vars(parsed)`, a Django command's options, or stored JSON."""
        given = {option.name: arguments.get(option.name) for option in fields(cls)}
        for name in (*COLUMN_LISTS, "missing"):
            if isinstance(value := given[name], str):
                value = [value] if name == "missing" else next(csv.reader(value.splitlines()), [])
            given[name] = tuple(part.strip() for part in value or ())
        return cls(**{name: value for name, value in given.items() if value})


def add_read_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file (a plain layout needs none of these)")
    for option in fields(ReadOptions):
        flag, about = "--" + option.name.replace("_", "-"), dict(option.metadata)
        if option.default is False:
            group.add_argument(flag, action="store_true", help=about["help"])
        else:
            group.add_argument(flag, action="append" if flag == "--missing" else "store", **about)


def in_page_words(message: str, names: Mapping[str, str]) -> str:
    """Messages name the command's options. On a page, they call its menus and boxes by `names`."""
    message = re.sub(r'give --label (".*")', r"choose \1 below", message)
    message = re.sub(r"choose (one )?with --(label|sheet)(?!-)", "choose one below", message)
    return re.sub(
        r"(give )?--([a-z-]+)",
        lambda match: (
            f"{'choose ' * bool(match[1])}“{names[name]}”"
            if (name := match[2].replace("-", "_")) in names
            else match[0]
        ),
        message,
    )
