"""One answer, written in different ways."""

import json

import pytest

from annotation.errors import InputError
from annotation.formats import read_rows
from tests.annotation.formats.files import HEADLINES, VALUES, answers, csv


def sheet(*labels):
    rows = (f'{number},ana,"{label}"' for number, label in enumerate(labels))
    return csv("\n".join(["item,annotator,label", *rows]))


@pytest.mark.parametrize("codebook", [None, VALUES])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Wealth.", "Wealth"),
        ("“Wealth”", "Wealth"),
        ("\u200bWealth", "Wealth"),
        ("Wealth; Power.", "Power|Wealth"),
        ("['Wealth', 'Power']", "Power|Wealth"),
        ("[]", "(none)"),
    ],
)
def test_a_label_typed_another_way_is_that_label(codebook, typed, meant):
    assert answers(sheet(typed, "Wealth", "Power"), codebook)["0", "ana"] == meant


@pytest.mark.parametrize("pair", [("01", "1"), ("TRUE", "1"), ("not_sure", "Not sure")])
def test_without_a_codebook_a_notice_names_the_other_spelling(pair):
    assert set(answers(sheet(*pair)).values()) == {pair[1]}
    assert f'"{pair[0]}"' in read_rows(sheet(*pair)).notices[-1]


def test_different_labels_stay_apart():
    labels = ("1", "10", "0.1", "Wealth", "Wealth?", "Wealth, mostly", "C", "C#", "etc.")
    assert tuple(answers(sheet(*labels)).values()) == labels


def test_a_number_that_could_be_two_labels_gets_a_notice():
    assert "decimal numbers" in read_rows(sheet("1,2", "1", "2")).notices[0]


def test_numbered_label_columns_make_one_answer_if_the_codebook_takes_several():
    file = csv("item,annotator,label,label2\n1,ana,Wealth,Power\n1,bo,Wealth,NA\n2,bo,,\n")
    expected = {("1", "ana"): "Power|Wealth", ("1", "bo"): "Wealth", ("2", "bo"): "(none)"}
    assert answers(file, VALUES) == expected
    for codebook in (None, HEADLINES):
        with pytest.raises(InputError, match=r'"label", "label2".*--(layout|label)'):
            answers(file, codebook)


def test_a_row_that_groups_the_columns_is_no_header():
    sheet = "id,Ana,Bo,Remarks\n1,1,1,\n2,2,1,unsure\n"
    for above in ("Item details,First,Second,Other", "Details,Values,,Other"):
        assert answers(csv(f"{above}\n{sheet}")) == answers(csv(sheet))


def test_what_a_sheet_works_out_from_the_answers_is_no_answer():
    file = csv("id,Ana,Bo,agree\n1,1,1,1\n2,0,1,0\n,,,\n% agreement,,,50%\nKappa,0.4,,\n")
    assert answers(file) == {
        ("1", "Ana"): "1",
        ("1", "Bo"): "1",
        ("2", "Ana"): "0",
        ("2", "Bo"): "1",
    }


@pytest.mark.parametrize(
    "table",
    [
        {"a1": {"annotator": "ana", "label": "x", "item": "a1"}},
        {"columns": ["item", "annotator", "label"], "index": [0], "data": [["a1", "ana", "x"]]},
    ],
)
def test_json_as_pandas_writes_it(table):
    assert answers(csv(json.dumps(table), "file.json")) == {("a1", "ana"): "x"}
