"""Small files that describe huge tables are refused, and their reader's caller lives on."""

import io
import os
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.datastructures import MultiValueDict

from annotation.errors import InputError
from annotation.formats import limits, read_rows
from annotation.formats.codebooks import read_upload
from annotation.formats.files import isolation
from annotation.formats.files.isolation import isolated
from reliability.agreement.views import FileForm
from tests.annotation.formats.files import csv, jsonl, workbook, zipped
from tests.annotation.formats.test_tables import ods

STRAY = workbook(A={0: ["label", "text"], 1_048_575: [None] * 78 + ["x"]})


def rewritten(source, pattern, replacement):
    parts = zipfile.ZipFile(io.BytesIO(source.data))
    files = {name: re.sub(pattern, replacement, parts.read(name)) for name in parts.namelist()}
    return zipped(files, source.name)


HUGE = {
    "a stray cell": STRAY,
    "a nearer stray cell": workbook(A={0: ["label"], 1_000_000: [None] * 5 + ["x"]}),
    "no stated extent": rewritten(STRAY, rb"<dimension [^>]*>", b""),
    "repeated cells": rewritten(
        ods([["text" * 50]]),
        rb"<table:table-row><table:table-cell",
        b'<table:table-row table:number-rows-repeated="1000000">'
        b'<table:table-cell table:number-columns-repeated="90"',
    ),
    "short rows": csv(",".join(f"c{n}" for n in range(9_000)) + "\n1" * 9_000),
    "a key for each record": jsonl(*({f"k{n}": 1} for n in range(9_000))),
}


@pytest.mark.parametrize("kind", HUGE)
def test_a_huge_table_in_a_small_file_is_refused_with_the_limit(kind):
    with pytest.raises(InputError, match="over the limit"):
        read_rows(HUGE[kind])


def test_a_codebook_and_a_file_to_measure_are_read_as_safely():
    def upload():
        return SimpleUploadedFile(STRAY.name, STRAY.data)

    with pytest.raises(InputError, match="stray cell"):
        read_upload(upload())
    with pytest.raises(InputError, match="stray cell"):
        FileForm({}, MultiValueDict({"file": [upload()]})).report()


def test_where_the_system_sets_no_limit_the_reader_is_watched(monkeypatch):
    """Unwatched, this reader would take 2.6 GB, and then name another limit."""
    monkeypatch.setattr(isolation, "_SYSTEM_LIMITS_MEMORY", False)
    monkeypatch.setattr(limits, "reading_memory", lambda size: 200 * limits.MEGABYTE)
    assert len(read_rows(workbook(A={0: ["item", "text"], 1: ["1", "Words."]}))) == 1
    with pytest.raises(InputError, match="200 MB of memory"):
        read_rows(HUGE["no stated extent"])


def test_a_reader_that_aborts_is_a_refusal():
    with pytest.raises(InputError, match=r"a\.xls is damaged"):
        isolated("a.xls", 0, os.abort)
