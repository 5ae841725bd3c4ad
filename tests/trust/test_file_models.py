import csv
import doctest
import io
import json
import random

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotation.codebook import spec
from annotation.errors import InputError
from annotation.formats import Source
from reliability.report.from_file import file_report
from reliability.report.text import as_text
from reliability.stats import alt_test, jackknife, model_evidence, prevalence
from reliability.trust import sections
from tests.classifier.corpus import answer_blind
from tests.factories import CLIMATE, api_client, make_member, make_project, signed_in
from tests.needs import shared
from tests.trust.projects import party_project, predict, printed
from transfer.exporting.exports import Choice, Export

HEADER = ("item", "annotator", "model", "label")


def sheet(rows, header=HEADER, name="labels.csv"):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return Source(name, text.getvalue().encode())


def simulated(labels="ABC", weights=None, items=120, slips=0.15):
    """Return the true labels, and the rows of three simulated annotators."""
    draw = random.Random(1)
    truth = draw.choices(labels, weights, k=items)
    return truth, [
        (item, name, "", draw.choices(labels, weights)[0] if draw.random() < slips else label)
        for item, label in enumerate(truth)
        for name in ("ana", "ben", "cy")
    ]


def labelled(name, labels):
    return [(item, "", name, label) for item, label in enumerate(labels)]


@pytest.mark.parametrize(
    ("case", "scale"), [("nominal", ""), ("scale", "interval"), ("scale", "ordinal")]
)
def test_it_matches_the_authors_code(case, scale):
    folder, out = shared("reference", "alt-test"), io.StringIO()
    expected = json.loads((folder / "expected.json").read_text())[f"made_up_{case}"]
    options = ["--epsilon", str(expected["epsilon"]), *["--scale", scale] * bool(scale)]
    call_command("agreement", str(folder / f"made_up_{case}.csv"), "--json", *options, stdout=out)
    models = json.loads(out.getvalue())["models"]
    assert models.keys() == expected["models"].keys()
    for name, wanted in expected["models"].items():
        found, annotators = models[name]["alt_test"], wanted.pop("annotators")
        assert {key: found[key] for key in wanted} == pytest.approx(wanted)
        assert found["annotators"] == {
            who: pytest.approx(own, rel=1e-9, abs=0) for who, own in annotators.items()
        }


def test_models_leave_peoples_figures_as_they_were():
    truth, people = simulated()
    models = labelled("good", truth) + labelled("odd", ["Z"] * 130)
    alone, report = file_report(sheet(people)), file_report(sheet(models + people))
    for key in ("alpha", "ac1", "labels", "pairs", "items", "annotators"):
        assert report[key] == alone[key]
    assert "models" not in alone
    good, odd = report["models"]["good"], report["models"]["odd"]
    assert (good["alt_test"]["passes"], odd["alt_test"]["passes"]) == (True, False)
    assert good["ceiling"]["alpha"]["value"] == pytest.approx(alone["alpha"]["value"])
    assert good["alpha"]["value"] > alone["alpha"]["value"] > odd["alpha"]["value"]
    assert "good can replace an annotator." in as_text(report)


def test_predictions_may_be_in_a_file_of_their_own():
    truth, people = simulated()
    wide = [(item, *(row[3] for row in people[3 * item : 3 * item + 3])) for item in range(120)]
    own = sheet(
        [(n, "m", label) for n, label in enumerate(truth)], ("item", "model", "label"), "m.csv"
    )
    apart = file_report([sheet(wide, ("item", "coder1", "coder2", "coder3")), own])["models"]["m"]
    together = file_report(sheet(people + labelled("m", truth)))["models"]["m"]
    assert apart["alpha"] == together["alpha"]


def test_a_model_that_never_finds_a_rare_label_gets_no_verdict():
    _, people = simulated(["no", "yes"], [94, 6], items=200)
    model = file_report(sheet(people + labelled("lazy", ["no"] * 200)))["models"]["lazy"]
    test = model["alt_test"]
    assert (test["winning_rate"], test["passes"]) == (1, None)
    assert 'Always answering "no" passes' in test["reason"]
    assert model["verdict"]["status"] == "withheld"
    assert model["verdict"]["cautions"] == ['It is worse than the annotators at "yes".']
    assert "no verdict was drawn" in model["methods"]


def test_a_label_that_one_item_has_does_not_make_a_model_worse():
    truth = ["rain", "sun"] * 30
    people = [(n, who, "", label) for n, label in enumerate([*truth, "snow"]) for who in "abc"]
    model = file_report(sheet(people + labelled("m", [*truth, "rain"])))["models"]["m"]
    assert model["verdict"]["cautions"] == [
        'In these items it never found "snow", where annotators agreed.'
    ]


@pytest.mark.parametrize("keep", [slice(0, 29 * 3), slice(0, None, 3)])
def test_too_few_shared_items_give_a_reason(keep):
    truth, people = simulated()
    model = file_report(sheet(people[keep] + labelled("m", truth)))["models"]["m"]
    assert (model["alt_test"]["winning_rate"], model["alt_test"]["passes"]) == (None, None)
    assert "30 items" in model["alt_test"]["reason"]
    assert model["alpha"]["value"] > 0.5


def test_copies_of_a_text_count_as_one_item():
    truth, people = simulated()
    rows = [(*row, f"Text {row[0] % 20}") for row in people + labelled("m", truth)]
    assert not file_report(sheet(rows, (*HEADER, "text")))["models"]["m"]["alt_test"]["annotators"]


@pytest.mark.parametrize("codebook", [None, spec.from_spec({"name": "x", "labels": [*"ABC"]})])
def test_failures_and_abstentions_are_counted_and_never_labels(codebook):
    truth, people = simulated()
    rows = (
        people
        + labelled("m", ["", "(cannot tell)", *truth[2:-1]])
        + labelled("mute", ["(cannot tell)"])
    )
    models = file_report(sheet(rows), codebook=codebook)["models"]
    assert (models["m"]["items"], models["m"]["unlabelled"]) == (117, 3)
    assert [label["name"] for label in models["m"]["labels"]] == [*"ABC"]
    assert models["mute"]["alpha"]["value"] is None
    json.dumps(models, allow_nan=False)


def test_repeated_runs_give_the_stability():
    truth, people = simulated()
    second = ["A"] * 60 + truth[60:]
    rows = [(*row, "") for row in people]
    rows += [(*row, run) for run, one in ((10, second), (2, truth)) for row in labelled("m", one)]
    model = file_report(sheet(rows, (*HEADER, "run")))["models"]["m"]
    named = labelled("m run 1", truth) + labelled("m run 2", second)
    by_name = file_report(sheet(people + named))["models"]["m run 1"]
    assert (model["stability"], model["alpha"]) == (by_name["stability"], by_name["alpha"])
    same = np.mean([a == b for a, b in zip(truth, second, strict=True)])
    assert model["stability"]["percent"]["value"] == pytest.approx(same)
    assert "change from one run to the next" in model["verdict"]["cautions"][0]


def test_scores_by_label_are_those_of_a_plain_count():
    _, people = simulated(["A", "B", "A|B", "(none)"], items=60, slips=0.3)
    made = [row[3] for row in simulated(["A", "B", "A|B", "(none)"], items=60, slips=0.5)[1][::3]]
    label = file_report(sheet(people + labelled("m", made)))["models"]["m"]["labels"][0]
    yes = np.array(["A" in row[3] for row in people]).reshape(-1, 3).sum(axis=1)
    said = np.array(["A" in one for one in made])

    def f1(keep):
        y, f = yes[keep], said[keep]
        return 2 * (y * f).sum() / (y.sum() + 3 * f.sum()), (y * (y - 1)).sum() / (2 * y.sum())

    assert (label["f1"], label["human_f1"]) == pytest.approx(f1(slice(None)))
    left_out = [np.subtract(*f1(np.arange(60) != n)) for n in range(60)]
    gap = jackknife(label["f1"] - label["human_f1"], left_out, fisher=False)
    assert label["gap"] == pytest.approx(gap.as_dict())


def test_scores_by_label_all_have_three_decimals():
    truth, people = simulated(slips=0)
    (table,) = sections.by_label(file_report(sheet(people + labelled("m", truth))))
    for row in table.rows:
        shown = [column.show(cell) for column, cell in zip(table.columns, row.cells, strict=True)]
        assert shown[2:6] == ["1.000"] * 4
    assert table.rows


def test_each_of_several_variables_has_its_own_models():
    truth, people = simulated()
    rows = [(*row, "ABC".index(row[3]) + 1) for row in people]
    rows += [(*row, 1) for row in labelled("m", truth)]
    report = file_report(sheet(rows, (*HEADER[:3], "topic", "tone")), scale="tone=interval")
    tests = [one["models"]["m"]["alt_test"] for one in report["questions"].values()]
    assert [(one["scoring"], one["passes"]) for one in tests] == [
        ("accuracy", True),
        ("rmse", False),
    ]


def test_a_model_with_two_labels_for_an_item_is_named():
    _, people = simulated()
    with pytest.raises(InputError, match=r'"m.\(model\)" has two answers'):
        file_report(sheet(people + labelled("m", "A") + labelled("m", "B")))


@pytest.mark.parametrize("epsilon", [-0.1, 15, float("nan")])
def test_an_impossible_margin_is_refused(epsilon):
    with pytest.raises(InputError, match="Epsilon"):
        file_report(sheet(simulated()[1]), epsilon=epsilon)


@pytest.mark.django_db
def test_the_page_and_the_call_take_the_margin(request):
    truth, people = simulated()
    data, member = sheet(people + labelled("<b>m", truth)).data, make_member(make_project(), "ann")

    def form():
        return {"file": SimpleUploadedFile("labels.csv", data), "epsilon": "0.2"}

    reply = json.loads(b"".join(api_client(member).post("/api/v1/agreement/", form(), "multipart")))
    assert reply["models"]["<b>m"]["alt_test"]["epsilon"] == 0.2
    # That report came from a reader's own process. The page need not start another.
    request.getfixturevalue("files_read_in_process")
    page = signed_in(member).post("/agreement/", form()).content.decode()
    assert "&lt;b&gt;m can replace an annotator." in page
    assert "ε = 0.2" in page


def test_a_codebook_of_several_questions_tests_models_on_labels_and_numbers():
    def row(item, person, model, off=0):
        asked = ("Yes", "Economy", 1 + item % 5) if item % 2 else ("No", "", "")
        return item, person, model, *asked, item % 7 + off

    rows = [row(item, person, "") for item in range(80) for person in ("ana", "ben")]
    rows += [row(item, "", "m", off=2) for item in range(80)]
    header = (*HEADER[:3], "relevant", "frames", "tone", "sources")
    found = file_report(sheet(rows, header), codebook=spec.from_spec(CLIMATE))["questions"]
    passes = {name: one["models"]["m"]["alt_test"]["passes"] for name, one in found.items()}
    assert passes == {"relevant": True, "frames": None, "tone": True, "sources": False}


@pytest.mark.django_db
def test_a_projects_exports_give_the_projects_verdict():
    project = party_project(80, blind_share=1)
    answer_blind(project)
    predict(project)
    files = [
        Source(f"{what}.csv", b"".join(Export(project, Choice(what), by=None).start()))
        for what in ("answers", "predictions")
    ]
    own = json.loads(printed("trust", "study", "--json"))["models"]["m"]
    found = file_report(files)["models"]["m"]
    assert found["alpha"] == own["alpha"]
    for key in ("baseline", "passes"):
        assert found["alt_test"][key] == own["alt_test"][key]
    assert found["alt_test"]["annotators"] == own["alt_test"]["annotators"]


def test_a_model_column_that_says_what_wrote_a_text_is_no_rater():
    _, people = simulated()
    texts = sheet([(n, f"Text {n}", "gpt") for n in range(120)], ("item", "text", "model"), "t.csv")
    assert "models" not in file_report([texts, sheet(people)])
    assert "models" not in file_report(sheet([(n, who, "gpt", one) for n, who, _, one in people]))


@pytest.mark.parametrize("module", [alt_test, model_evidence, prevalence])
def test_the_examples_in_docstrings_run(module):
    found = doctest.testmod(module)
    assert (found.failed, found.attempted > 0) == (0, True)
