"""The reader refuses a line that is too costly to parse, and the writer writes no such line."""

import gzip
import io
import json

import pytest

from annotation.errors import InputError
from tests.factories import make_project
from tests.study import exported
from transfer.archive import dump, line_limits
from transfer.archive.archive_loader import unpack

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _low_limits(monkeypatch):
    monkeypatch.setattr(line_limits, "MAX_BYTES", 10**6)
    monkeypatch.setattr(line_limits, "MAX_LISTS", 1_000)


def read(line):
    return dump.Reader(io.BytesIO(gzip.compress(line)), name="a.intercoder", kind="archive")


def texts(project):
    return list(project.items.order_by("id").values_list("text", flat=True))


@pytest.mark.parametrize(
    ("filling", "limit"), [(b"[],", "1,000 lists"), (b"{},", "1,000 lists"), (b" " * 600, "1 MB")]
)
def test_a_line_has_its_limits(filling, limit):
    with pytest.raises(InputError, match=f"over the limit of {limit}"):
        read(b'{"intercoder": [' + filling * 2_000)


@pytest.mark.parametrize("piece", [1, 2, 3, 7, 10**6])
def test_only_brackets_outside_texts_count_as_lists(piece, monkeypatch):
    monkeypatch.setattr(line_limits, "_PIECE_BYTES", piece)
    tricky = ["[{", '"[', "\\", '\\"{', "[\\\\", "\n[", ""]
    rows = [[tricky[n % len(tricky)]] for n in range(999)]
    line_limits.check("It", json.dumps(rows).encode())
    with pytest.raises(InputError, match="1,000 lists"):
        line_limits.check("It", json.dumps([*rows, []]).encode())


def test_a_line_in_another_encoding_is_not_parsed():
    header = gzip.decompress(exported(make_project(), "archive")).partition(b"\n")[0]
    with pytest.raises(InputError, match="damaged"):
        next(read(header + b"\n" + "null".encode("utf-16-le")).batches({}))


@pytest.mark.parametrize(
    "items",
    [
        [f"{n} " + "long " * 18_000 + "text" for n in range(15)],
        [f"{n} " + "[note] " * 100 + "text" for n in range(15)],
        ["Short", "[{" * 2_000, "Short too"],
    ],
    ids=["long texts", "brackets in many texts", "brackets in one text"],
)
def test_rows_that_pass_a_limit_together_still_open(items):
    archive = exported(make_project(items=items), "archive")
    assert texts(unpack(io.BytesIO(archive), name="a.intercoder", slug="moved")) == items


def test_a_row_that_could_not_be_read_is_not_written():
    project = make_project(items=3)
    item = project.items.latest("id")
    project.items.filter(pk=item.pk).update(metadata={"a": "x" * 10**6})
    with pytest.raises(InputError, match=f"row {item.pk} of annotation.item is over the limit"):
        exported(project, "archive")
