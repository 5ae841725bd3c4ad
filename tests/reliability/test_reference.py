"""Published worked examples, to six decimals, through the same code as `agreement`."""

import csv
import json
from functools import cache

import numpy as np
import pytest

from annotation import formats
from annotation.codebook import spec
from reliability import stats
from reliability.report.from_file import file_report
from tests.needs import shared

FILES = [
    "artstein_poesio2008_integrated",
    "cohen1960",
    "feinstein_cicchetti1990_balanced",
    "feinstein_cicchetti1990_skewed",
    "fleiss1971_diagnoses",
    "gwet2014_abstractors",
    "krippendorff2004_unequal_margins",
    "krippendorff2011_binary",
    "krippendorff2011_four_observers",
    "passonneau2006_subsets",
    "synthetic_headlines",
    "synthetic_values",
]
KEYS = {
    "alpha": "alpha",
    "multi_pi": "pi",
    "macro_pi": "macro_pi",
    "observed_agreement": "percent",
    "percent_agreement": "percent",
    "cohen_kappa": "kappa",
    "gwet_ac1": "ac1",
    "gwet_ac2": "ac2",
}
PARTS = {"_ci_low": "low", "_ci_high": "high"}


def cases(name):
    return json.loads(shared("reference", "expected.json").read_text())[f"{name}.csv"]


def rows_of(name):
    with shared("reference", f"{name}.csv").open() as file:
        return list(csv.reader(file))[1:]


@cache
def report_for(name, distance):
    case, scale, codebook = cases(name), "", None
    if name == "synthetic_headlines":
        codebook = spec.builtin("headlines")
    elif distance == "table":
        table = case["difference_table"]
        differences = [[a, b, table[a][b]] for a in table for b in table if a < b]
        codebook = spec.from_spec({"labels": case["categories"], "differences": differences})
    elif distance == "jaccard" or name == "synthetic_values":
        sets = {"multiple": True, "set_distance": "jaccard" if distance == "jaccard" else "masi"}
        codebook = spec.from_spec({"labels": case["categories"], **sets})
    elif distance in ("ordinal", "interval", "ratio", "quadratic"):
        scale = distance.replace("quadratic", "interval")
    return file_report(str(shared("reference", f"{name}.csv")), None, codebook, scale)


def reported(name, entry):
    """The report's figure for an entry, or NotImplemented if the report has no such figure."""
    coefficient, distance, part = entry["coefficient"], entry.get("distance"), "value"
    for suffix, end in PARTS.items():
        if coefficient.endswith(suffix):
            coefficient, part = coefficient.removesuffix(suffix), end
    key = KEYS.get(coefficient)
    if not key or "leave_out" in entry or distance == "linear" or (key == "percent" and distance):
        return NotImplemented
    report = report_for(name, distance)
    report = report["levels"].get(entry.get("granularity"), report)
    if "category" in entry:
        return report["labels"][entry["category"]][key][part]
    if key == "kappa" and distance:
        return report["kappa_weighted"][part]
    if "annotators" in entry:
        [pair] = [pair for pair in report["pairs"] if [pair["a"], pair["b"]] == entry["annotators"]]
        assert pair["items"] == entry.get("common_items", pair["items"])
        return pair[key][part]
    return report["alpha_nominal" if distance == "nominal" else key][part]


@pytest.mark.parametrize("name", FILES)
def test_every_reported_value_matches(name):
    case = cases(name)
    found = [(entry, reported(name, entry)) for entry in case["expected"]]
    found = [(entry, value) for entry, value in found if value is not NotImplemented]
    assert len(found) >= 3
    for entry, value in found:
        assert value == pytest.approx(entry["recomputed"], abs=5.1e-7), entry
    report = report_for(name, None)
    assert (report["items"], report["answers"]) == (case["items"], case["judgements"])
    assert report["disagreement_types"] == case.get("disagreement_type_counts")


def test_whole_documents_are_left_out():
    rows = [
        (item, who, frozenset(filter(None, cell.split("|"))))
        for item, who, cell in rows_of("synthetic_values")
    ]
    sets = list({row[2] for row in rows})
    documents = {item: item.partition("-")[0] for item, _, _ in rows}
    answers = stats.Answers.from_rows(rows, values=sets, documents=documents)
    figure = stats.alpha(answers.count(answers.units(True)), stats.Sets(sets)).figure()
    assert (figure.se, figure.low, figure.high) == pytest.approx(
        (0.037858, 0.301653, 0.511324), abs=5.1e-7
    )


def test_gwet_with_linear_weights_and_passonneaus_observed_agreement():
    answers = stats.Answers.from_rows(rows_of("krippendorff2011_four_observers"))
    linear = stats.Table(abs(np.subtract.outer(range(5), range(5))))
    assert stats.gwet(answers, linear).value[0] == pytest.approx(0.858739, abs=5.1e-7)
    answers = stats.Answers.from_rows(rows_of("passonneau2006_subsets"))
    masi = stats.Sets([cell.split("|") for cell in answers.values])
    assert stats.percent(answers, masi).value[0] == pytest.approx(10 / 27)


def test_labels_found_in_the_file_give_the_same_figures_as_the_codebook():
    path = str(shared("reference", "synthetic_values.csv"))
    found, given = file_report(path), file_report(path, None, formats.read_codebook("values"))
    for key in ("alpha", "alpha_nominal", "pi", "percent", "pairs"):
        assert found[key] == given[key]
    assert "averaged over 9 of 10 labels" in given["methods"]


def test_167_crowd_workers():
    report = file_report(str(shared("data", "cebab", "food.csv")))
    assert (report["annotators"], round(report["alpha"]["value"], 4)) == (167, 0.7499)
