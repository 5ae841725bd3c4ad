"""Prevalence by question, behind a filter, and at every level of a tree."""

import csv
import io

import numpy as np
import pytest

from annotation.answers.saves import save_answer
from benchmarks.prevalence import Case, simulate
from classifier.prevalence import report_figures, share_of
from tests.classifier.corpus import catch_up_models, topic_items, topic_of
from tests.classifier.news import (
    API,
    PAGES,
    answer_blind,
    answers_for,
    give_gold,
    news_project,
    when_done,
)
from tests.factories import api_client, make_member, make_project, signed_in
from tests.study import table
from transfer.loading.loads import load_files

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]


@pytest.mark.parametrize(
    "case", [Case(0.3, 200, recall=0.98, false_alarms=0.01, asked=0.3), Case(0.05, 200, asked=0.6)]
)
def test_intervals_cover_for_a_dependent_question(case):
    outcome = simulate(case, runs=200, random=np.random.default_rng(1))
    assert outcome.coverage >= 0.93
    assert outcome.width < outcome.width_alone


def test_a_dependent_question_is_a_share_of_the_items_that_it_applies_to():
    project = news_project(items=300, gold=0)
    topic = project.codebook.question("topic")
    told = [answers_for(item).get("topic") for item in answer_blind(project)]
    sport, weather = told.count(["Sport"]), told.count(["Weather"])
    alone = report_figures(project, topic)
    assert list(alone) == ["Sport", "Weather"]
    assert alone["Sport"]["value"] == pytest.approx(sport / (sport + weather))
    assert share_of(project, topic) == "items where outdoors is Yes and annotators could tell"

    give_gold(project, project.items.filter(blind=False)[:90], answers_for)
    catch_up_models()
    curator = make_member(project, "cat", "curator")
    found = when_done(api_client(curator), f"{API}prevalence/").json()["questions"]
    assert ("share_of" in found["outdoors"], "share_of" in found["topic"]) == (False, True)
    first, _ = found["topic"]["groups"][0]["labels"]
    assert (first["raw_count"], first["raw_share"]) == (100, 0.5)
    assert first["share"]["low"] < 100 / 175 < first["share"]["high"]
    assert (
        first["share"]["high"] - first["share"]["low"]
        < alone["Sport"]["high"] - alone["Sport"]["low"]
    )
    lines = signed_in(curator).get(f"{PAGES}prevalence/?csv=1").content.decode("utf-8-sig")
    assert [(row["question"], row["label"]) for row in csv.DictReader(io.StringIO(lines))] == [
        *(("outdoors", "Yes"), ("outdoors", "No"), ("topic", "Sport"), ("topic", "Weather"))
    ]


def test_imported_answers_count_each_item_once_whoever_answered_which_question():
    codebook = {"questions": [{"name": n, "required": False, "labels": ["A", "B"]} for n in "xy"]}
    project = make_project(codebook=codebook, items=topic_items(20))
    rows = [{"item": n, "annotator": "ann", "x": "AB"[n >= 5], "y": ""} for n in range(20)]
    rows += [{"item": n, "annotator": "ben", "x": "", "y": "AB"[n >= 1]} for n in range(4)]
    load_files(project, [table(rows)])
    for name in "xy":
        assert report_figures(project, project.codebook.question(name))["A"]["value"] == 0.25
    client = api_client(make_member(project, "cat", "curator"))
    desks = when_done(client, f"{API}prevalence/?question=x&by=metadata.desk").json()["groups"]
    assert [one["labels"][0]["share"]["value"] for one in desks] == pytest.approx([0.3, 0.2])


def test_prevalence_and_predictions_at_every_level_of_a_tree():
    project = make_project(codebook="headlines", items=topic_items(60), blind_share=1)
    question = project.codebook.question()
    factor = next(one.factor for one in question.labels if one.valence)
    first, second = [
        one for one in question.labels if one.factor == factor and one.valence == "Negative"
    ][:2]
    other = next(
        one for one in question.labels if one.factor != factor and one.valence == "Positive"
    )
    given = {"Sport": first, "Money": second, "Weather": other}
    member, admin = make_member(project, "ann"), make_member(project, "ada", "admin")
    for item in project.items:
        save_answer(member, item_id=item.pk, labels=[given[topic_of(item)].name], ahead=-1)
    client = api_client(admin)
    catch_up_models()

    for level, name, share in [
        ("label", first.name, 1 / 3),
        ("category", first.node.name, 1 / 3),
        ("factor_valence", f"{factor} - Negative", 2 / 3),
        ("factor", factor, 2 / 3),
        ("valence", "Negative", 2 / 3),
    ]:
        (whole,) = when_done(client, f"{API}prevalence/?level={level}").json()["groups"]
        found = {one["name"]: one for one in whole["labels"]}[name]
        assert found["share"]["value"] == pytest.approx(share)
        assert found["share"]["low"] < share < found["share"]["high"]
        assert found["raw_count"] == round(60 * share)
    assert "factor_valence" in client.get(f"{API}prevalence/?level=leaf").json()["message"]
    lines = signed_in(admin).get(f"{PAGES}prevalence/?level=valence&csv=1").text.splitlines()
    assert [line.split(",")[3] for line in lines] == ["label", "Positive", "Neutral", "Negative"]
    row = client.get(f"{API}predictions/", {"label": first.name}).json()["results"][0]
    assert row["levels"] == {
        "factor": [factor],
        "factor_valence": [f"{factor} - Negative"],
        "category": [first.node.name],
        "valence": ["Negative"],
    }
