"""The report for a file: the faults of other tools, and what the advice rests on."""

import csv
import io
import json
import random
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.codebook import SCALES, spec
from annotation.errors import ChoiceError, InputError
from annotation.formats import ReadOptions, Source
from reliability.dashboard.html import as_html
from reliability.report.from_file import file_report
from reliability.report.sections import section, sections
from reliability.report.text import as_text

HEADER = ("item", "annotator", "label")


def as_csv(rows, header=HEADER):
    out = io.StringIO()
    csv.writer(out).writerows([header, *rows])
    return out.getvalue().encode()


def report(rows, *, header=HEADER, options=None, **more):
    found = file_report(Source("answers.csv", as_csv(rows, header)), options, **more)
    json.dumps(found, allow_nan=False)
    return {key: value for key, value in found.items() if key not in ("computed_at", "notices")}


def simulated(labels, *, items=60, raters=("ana", "bo", "cy"), right=0.75, seed=0):
    draw = random.Random(seed)
    truths = [draw.choice(labels) for _ in range(items)]
    return [
        (f"i{item}", rater, truth if draw.random() < right else draw.choice(labels))
        for item, truth in enumerate(truths)
        for rater in raters
    ]


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([(1, "ana", "x"), (2, "bo", "y")], "No item has two answers."),
        ([(n, who, "x") for n in range(9) for who in ("ana", "bo")], "Every answer is the same"),
        ([(n, who, "x|y") for n in range(9) for who in ("ana", "bo")], "Every answer is the same"),
    ],
)
def test_undefined_is_never_0_1_or_a_crash(rows, reason):
    found = report(rows)
    for key in ("alpha", "alpha_nominal", "pi", "kappa", "ac1", "ac2"):
        assert found[key]["value"] is None
        assert found[key]["reason"].startswith(reason)
    assert reason in as_text(found)


def test_the_order_within_a_set_does_not_matter():
    rows = [(1, "ana", "A|B"), (1, "bo", "B|A"), (2, "ana", "A"), (2, "bo", "A")]
    assert report(rows)["alpha"]["value"] == 1


def test_awkward_names_are_distinct_labels():
    names = ["Aa", "BB", "1", "10", "NA", "None", "null"]
    found = report(simulated(names))
    assert set(found["labels"]) == set(names)
    assert found["answers"] == 180
    assert found["alpha"] == report(simulated(list("abcdefg")))["alpha"]


def test_ordinal_codes_are_ordered_as_numbers():
    codes, padded = [str(n) for n in range(1, 11)], [str(n) for n in range(11, 21)]
    found, expected = (report(simulated(labels), scale="ordinal") for labels in (codes, padded))
    assert found["alpha"] == expected["alpha"] != found["alpha_nominal"]


def test_documents_are_pooled_and_left_out_whole():
    rows = simulated("abc", items=150)
    pooled = report(rows)["alpha"]

    def in_documents(name):
        placed = [(*row, name(int(row[0][1:]))) for row in rows]
        return report(placed, header=(*HEADER, "document"))

    many, few = in_documents(lambda n: f"d{int(n**0.5)}"), in_documents(lambda n: f"d{n // 99}")
    assert many["alpha"]["value"] == pooled["value"]
    assert many["alpha"]["low"] != pooled["low"]
    assert (many["method"]["left_out"], many["warnings"]) == ("document", [])
    assert few["alpha"] == pooled
    assert "too narrow" in few["warnings"][0]


def test_two_rows_of_one_annotator_are_a_set_or_an_error():
    rows = [(1, "ana", "Wealth"), (1, "ana", "Power"), (1, "bo", "Power|Wealth")]
    assert report(rows, codebook=spec.builtin("values"))["percent"]["value"] == 1
    with pytest.raises(InputError, match="rows 2 and 3"):
        report([(1, "ana", "x"), (1, "ana", "y"), (1, "bo", "x")])


def test_layout_row_order_and_names_change_no_figure():
    rows = simulated(["red", "green", "blue"])
    found = report(rows)
    assert report(random.Random(1).sample(rows, len(rows))) == found
    people = ("ana", "bo", "cy")
    by_person = [[who, *(label for _, name, label in rows if name == who)] for who in people]
    header = ["annotator", *(f"i{n}" for n in range(60))]
    assert report(by_person, header=header, options=ReadOptions(annotators_in_rows=True)) == found
    renamed = report([(item, who[::-1], label) for item, who, label in rows])
    for key in ("alpha", "pi", "ac1", "percent", "labels", "merges"):
        assert renamed[key] == found[key]


def test_merged_alpha_and_alpha_without_someone_are_those_of_the_changed_file():
    rows = simulated("abcd")
    found = report(rows)
    merge = found["merges"][0]
    merged = [(*row[:2], row[2].replace(merge["b"], merge["a"])) for row in rows]
    assert merge["alpha"] == pytest.approx(report(merged)["alpha"])
    without = report([row for row in rows if row[1] != "ana"])
    assert found["by_annotator"][0]["alpha_without"] == without["alpha"]


def test_sets_are_confused_where_each_side_has_what_the_other_lacks():
    rows = [
        (1, "ana", "a|b"),
        (1, "bo", "a|c"),
        (1, "cy", "a|b|c"),
        (2, "ana", "b"),
        (2, "bo", "c"),
    ]
    assert report(rows)["confusions"] == [{"a": "b", "b": "c", "count": 2}]


def test_the_advice_finds_a_planted_fault():
    rows = simulated("abcde", items=200, raters=("ana", "bo", "cy", "di"), right=0.95)
    found = report(
        [(i, who, "b" if (who, label) == ("cy", "a") else label) for i, who, label in rows]
    )
    explain = {person["name"]: person["explain"] for person in found["by_annotator"]}
    assert [(one["label"], one["tends_to"]) for one in explain["cy"]] == [
        ("a", "underuse"),
        ("b", "overuse"),
    ]
    assert not explain["ana"] + explain["bo"] + explain["di"]
    titles = [step["title"] for step in found["advice"]]
    assert "Go through the guidelines with cy" in titles
    assert "Tell “a” from “b” in the guidelines" in titles


@pytest.mark.parametrize(
    ("right", "items", "status"),
    [
        (0.97, 300, "reliable"),
        (0.86, 900, "tentative"),
        (0.86, 40, "undecided"),
        (0.6, 99, "unreliable"),
    ],
)
def test_the_verdict_follows_the_interval(right, items, status):
    assert report(simulated("abcd", right=right, items=items))["verdict"]["status"] == status


def test_about_as_many_more_items_as_it_says_settle_the_verdict():
    rows = simulated("abcd", right=0.86, items=40)
    copies = 1 + report(rows)["verdict"]["more_items"] // 40
    more = [(f"{item}-{n}", *rest) for n in range(copies + 1) for item, *rest in rows]
    assert report(more)["verdict"]["status"] == "tentative"


def test_the_nominal_scale_replaces_the_distance_of_trees_and_sets():
    tree = ["Sales - Positive", "Sales - Neutral", "Product - Positive"]
    for labels, codebook in ((tree, spec.builtin("headlines")), (["a", "a|b", "b"], None)):
        own = report(simulated(labels), codebook=codebook)
        nominal = report(simulated(labels), codebook=codebook, scale="nominal")
        assert nominal["alpha"] == own["alpha_nominal"] != own["alpha"]


TREE = [
    {"name": "F", "labels": [{"name": "a", "valence": True}, "b"]},
    {"name": "G", "labels": ["c"]},
]
SCHEMES = [
    ({"labels": TREE, "allow_none": True}, ["a - Positive", "a - Negative", "b", "c", "(none)"]),
    ({"labels": TREE, "multiple": True}, ["a - Neutral|b", "b|c", "b", "c", "(none)"]),
    *(({"labels": list("01359"), "scale": scale}, "01359") for scale in SCALES),
]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(
    scheme=st.sampled_from(SCHEMES),
    answers=st.dictionaries(
        st.tuples(st.integers(0, 24), st.sampled_from("pqr")),
        st.integers(0, 4),
        min_size=1,
        max_size=60,
    ),
    documents=st.sampled_from([1, 3, 12]),
)
def test_any_answers_give_sound_figures_in_every_form(scheme, answers, documents):
    rows = [
        (f"i{item}", who, scheme[1][n], f"d{item % documents}")
        for (item, who), n in answers.items()
    ]
    file = Source("answers.csv", as_csv(rows, (*HEADER, "document")))
    found = file_report(file, None, spec.from_spec(scheme[0]))

    def check(part):
        if part.keys() == {"value", "low", "high", "reason"}:
            assert part["reason"] or part["low"] < part["value"] < part["high"] <= 1
        return part

    json.loads(json.dumps(found, allow_nan=False), object_hook=check)
    assert found["verdict"]["outlook"] in as_html(found)
    assert as_text(found)


def test_names_stay_text_in_every_form():
    names = ["<script>x</script>", "=1+1", 'a"&\x1b[2Jb']
    rows = as_csv(simulated(names, raters=names))
    found = file_report(Source("<i>.csv", rows))
    assert "<script>" not in as_html(found)
    assert "\x1b" not in as_text(found)
    assert "\n'=1+1," in section(found, "labels").csv()
    for one in sections(found):
        if one.chart:
            assert ElementTree.fromstring(one.chart.svg(one.title, None)).tag.endswith("svg")


def test_the_command_needs_no_database(new_installation, tmp_path):
    """It starts without setting Django up, which only a process of its own can show."""
    path = tmp_path / "answers.csv"
    path.write_bytes(rows := as_csv(simulated("abc")))
    printed = json.loads(new_installation.run("agreement", path, "--json").stdout)
    assert printed["alpha"] == file_report(Source("", rows))["alpha"]
    assert (printed["basis"], printed["assisted"], printed["levels"]) == ("file", None, {})
    assert printed["verdict"]["text"] in new_installation.run("agreement", path, "--html").stdout
    failed = new_installation.run("agreement", path, "--scale", "ratio", check=False)
    assert (failed.returncode, failed.stdout, failed.stderr.count("\n")) == (1, "", 1)
    assert not list(new_installation.home.glob("*.sqlite*"))


def test_a_file_in_which_none_ever_applies_is_undefined_with_the_reason():
    found = report([(item, rater, "") for item in "12" for rater in "ab"])
    assert (found["answers"], found["alpha"]["value"]) == (4, None)
    assert "the same" in found["alpha"]["reason"]


def test_an_empty_label_among_numbers_is_asked_about_in_the_plain_form_only():
    rows = [("1", "a", "1"), ("1", "b", ""), ("2", "a", "2"), ("2", "b", "2")]
    with pytest.raises(ChoiceError, match="--empty missing or --empty none"):
        report(rows)
    assert report(rows, options=ReadOptions(empty="none"))["answers"] == 4
    assert report(rows, scale="ordinal")["answers"] == 3
    assert report(rows, header=("id", "coder", "value"))["answers"] == 3


def test_an_independent_label_column_that_nobody_filled_in_leaves_the_answers_counted():
    rows = [(*row, 0, 0, "") for row in simulated("AB")]
    found = report(rows, header=(*HEADER, "blind", "assisted", "independent_label"))
    assert found["alpha"] == report(simulated("AB"))["alpha"]


def test_the_command_makes_no_database_and_writes_utf8_on_any_system(new_installation, tmp_path):
    (file := tmp_path / "answers.csv").write_text("id,coder1,coder2\n1,a,a\n2,b,a\n3,b,b\n")
    new_installation.env["PYTHONIOENCODING"] = "cp1252"
    assert "α" in new_installation.run("agreement", file).stdout
    assert not list(new_installation.home.glob("*.sqlite*"))
