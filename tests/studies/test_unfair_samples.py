"""Turns in a study that leave the checked items unlike the corpus, and must bias no figure."""

from dataclasses import replace

import pytest

from annotation.answers.gold import set_by_hand
from annotation.answers.saves import save_answer
from annotation.db.locks import locked
from annotation.editor.versions import publish
from annotation.items.additions import NewItem, add_items
from annotation.models import Answer, Assignment
from annotation.projects.project_settings import change_settings
from annotation.rounds import recoding
from annotation.rounds.recoding import code_again
from annotation.work.hands import hold_item
from classifier.prevalence import report_figures
from classifier.raters.outside import store_predictions
from tests.classifier.acceptance.study import answer_sample
from tests.classifier.corpus import TOPICS, topic_of, topic_project
from tests.classifier.news import API, news_project, revise
from tests.factories import answer, api_client, make_member, make_project

pytestmark = pytest.mark.django_db


def read_report(project, **query):
    return api_client(make_member(project, "kim", "curator")).get(f"{API}report/", query).json()


def answer_before_and_after_a_revision(project, **how):
    items = list(project.items.filter(blind=True).order_by("id"))
    answer_sample(project, items=items[:30], **how)
    Answer.objects.update(version=1)
    publish(project, replace(project.codebook, guidelines="Think twice."), by=None)
    answer_sample(project, items=items[30:], **how)
    Assignment.objects.filter(item__in=items[30:]).update(version=2)
    Answer.objects.filter(version=None).update(version=2)


def test_serving_the_blind_sample_first_does_not_let_a_stock_line_swell_the_verdict():
    texts = ["Thank you." if n < 20 else f"Text {n}." for n in range(200)]
    items = [NewItem(str(n), text) for n, text in enumerate(texts)]
    project = make_project(items=items[20:])
    change_settings(project, by=None, blind_first=True)
    assert not project.model_influenced
    add_items(project, items[:20])
    assert read_report(project)["basis"] == "blind"


def test_a_reports_prevalence_after_a_revision_keeps_the_items_that_a_filter_ruled_out(monkeypatch):
    def truth(item):
        if topic_of(item) == "Money":
            return {"outdoors": "No"}
        return {"outdoors": "Yes", "topic": topic_of(item)}

    project = news_project(items=90, gold=0, blind_share=1)
    answer_before_and_after_a_revision(project, truth=truth)
    topic = project.codebook.question("topic")
    # Nobody is asked about money, which this model takes for sport.
    said = {"Money": "Sport", "Sport": "Sport", "Weather": "Weather"}
    rows = [(item.pk, topic.answer([said[topic_of(item)]]), 1) for item in project.items.all()]
    model = store_predictions(project, topic, "LLM", rows)
    monkeypatch.setattr("classifier.prevalence.complete_model", lambda *_: model)
    found = read_report(project, question="topic")["prevalence"]["Sport"]
    assert found["value"] == pytest.approx(0.5)


def test_a_reports_prevalence_leaves_out_the_items_sent_back_for_one_label():
    project = topic_project(60, gold=0, blind_share=1)
    answer_before_and_after_a_revision(project)
    code_again(project, label=TOPICS[0], name="One label", by=None)
    member = make_member(project, "ann")
    for item in project.items.filter(round=1).order_by("id")[:10]:
        hold_item(member, item.pk)
        answer(member, item, TOPICS[0])
    found = read_report(project)["prevalence"][TOPICS[0]]
    assert found["value"] == pytest.approx(1 / 3)


def test_a_label_that_came_after_the_checked_answers_has_no_estimate_until_they_are_coded_again():
    project = news_project(items=30, gold=0)
    answer_sample(project, truth=lambda item: {"outdoors": "No"})
    Answer.objects.update(version=1)
    revise(project, lambda spec: spec["questions"][0]["labels"].append({"name": "Partly"}))
    question = project.codebook.question("outdoors")
    found = report_figures(project, question)
    assert (found["No"]["value"], found["Partly"]["value"]) == (1, None)
    assert "before this label existed" in found["Partly"]["reason"]

    code_again(project, question="outdoors", label="No", name="Again", by=None)
    item, member = project.items.earliest("id"), make_member(project, "ann")
    hold_item(member, item.pk)
    save_answer(member, item_id=item.pk, answers={"outdoors": ["Partly"]}, ahead=-1)
    assert report_figures(project, question)["Partly"]["value"] == pytest.approx(1 / 30)


@pytest.mark.parametrize("places", [[0], [n for n in range(30) if n % 3]])
def test_decisions_that_coding_again_would_lose_are_found_where_the_sample_misses_them(
    monkeypatch, places
):
    project = topic_project(30, gold=0)
    answer_sample(project)
    question, first = project.codebook.question(), project.items.earliest("id")
    decided, sport = [first.pk + place for place in places], question.answer(["Sport"])
    with locked(project):
        set_by_hand(project, decided, {question.id: sport}, state="decided")
    monkeypatch.setattr(recoding, "_PROBES_BY_HAND", 8)
    for name, value in (("MAX_COUNTED_ITEMS", 0), ("_PROBES", 10), ("_ENOUGH_FOUND", 5)):
        monkeypatch.setattr(recoding, name, value)
    assert recoding.Recoding(question, []).count_items(project) == (30, len(places), True)
