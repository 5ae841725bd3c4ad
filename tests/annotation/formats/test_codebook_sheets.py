import pytest

from annotation.errors import InputError
from annotation.formats import read_codebook
from tests.annotation.formats.files import csv, workbook

GROUPS = {"Jobs": ("Economy",), "Trade": ("Economy",), "Health": ("Society",)}


def groups(source):
    return {node.name: path for path, node in read_codebook(source).walk() if not node.children}


@pytest.mark.parametrize(
    "rows",
    [
        "Economy,Jobs\nEconomy,Trade\nSociety,Health",
        "Economy,Jobs\neconomy.,Trade\nSociety,Health",
        "Economy,Jobs\n,Trade\nSociety,Health",
        "Economy,\n,Jobs\n,Trade\nSociety,\n,Health",
    ],
)
def test_groups_are_read_however_they_are_typed(rows):
    assert groups(csv(f"theme,code\n{rows}")) == GROUPS


def test_an_inner_group_ends_with_its_outer_one():
    found = groups(csv("theme,subgroup,code\nA,X,a\n,,b\n,Y,c\nB,,d"))
    assert found == {"a": ("A", "X"), "b": ("A", "X"), "c": ("A", "Y"), "d": ("B",)}


def test_where_groups_are_repeated_an_empty_one_is_none():
    sheet = csv("theme,code\nEconomy,Jobs\nEconomy,Trade\nSociety,Health\n,Other")
    assert groups(sheet) == GROUPS | {"Other": ()}


def test_a_sheet_of_notes_is_passed_over():
    rows = [["theme", "code"], *([path[0], name] for name, path in GROUPS.items())]
    assert groups(workbook(About=[["Agreed on in March."]], Frames=rows)) == GROUPS


@pytest.mark.parametrize("rows", ["", "Economy,\nSociety,"])
def test_a_sheet_without_labels_is_refused(rows):
    with pytest.raises(InputError, match='no label in the column "code"'):
        read_codebook(csv(f"theme,code\n{rows}"))
