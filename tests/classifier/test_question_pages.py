"""The models' pages and calls, for all questions or for one."""

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from annotation.errors import InputError
from classifier.training.examples import read_gold
from tests.browser import serious_violations
from tests.classifier.corpus import catch_up_models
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

pytestmark = pytest.mark.django_db


def test_calls_give_an_overview_or_one_question():
    project = news_project()
    catch_up_models()
    client = api_client(make_member(project, "cat", "curator"))
    overview = client.get(f"{API}predictions/").json()["questions"]
    assert {name: one["count"] for name, one in overview.items()} == {"outdoors": 150, "topic": 100}
    assert client.get(f"{API}models/?question=topic").json()["results"][0]["question"] == "topic"
    assert "takes no labels" in client.get(f"{API}predictions/?question=sources").json()["message"]

    reply = client.get(f"{API}predictions/?question=topic&with_gold=false").json()
    row = reply["results"][0]
    assert (row["can_confirm"], row["needs_gold"]) == (False, ["outdoors"])
    for question, labels in [("outdoors", ["Yes"]), ("topic", row["labels"])]:
        address = f"{API}predictions/corrections/?question={question}"
        sent = {"item": row["item"], "labels": labels, "gold_seen": None, "replaces": 0}
        first, second = (client.post(address, sent) for _ in "12")
        assert (first.status_code, first.json()) == (201, second.json())
    assert sum(read_gold(project, project.codebook.question("topic")).assisted) == 1

    texts = {"texts": [{"text": "Rain, frost and wind."}, {"text": "The bank loan and profit."}]}
    task = when_done(client, client.post(f"{API}models/predict/", texts)["Location"]).json()
    assert [
        {name: made["labels"] for name, made in one["questions"].items()}
        for one in task["result"]["predictions"]
    ] == [{"outdoors": ["Yes"], "topic": ["Weather"]}, {"outdoors": ["No"]}]

    client.post(f"{API}models/train/?question=topic")
    catch_up_models()
    assert sorted(project.predictors.values_list("question", "number")) == [(1, 1), (2, 1), (2, 2)]


def test_pages_of_a_codebook_without_labels():
    project = make_project(codebook={"questions": [{"name": "count", "kind": "number"}]})
    catch_up_models()
    client = signed_in(make_member(project, "ada", "admin"))
    for section in ("", "predictions/", "prevalence/", "texts/", "paper/", "options/"):
        assert "has none in use" in client.get(PAGES + section).text
    with pytest.raises(InputError, match="nothing for a model to learn"):
        call_command("train", "study")


@pytest.mark.django_db(transaction=True)
def test_a_curator_goes_from_the_overviews_to_one_question(page_for):
    project = news_project(gold=0)
    answer_blind(project, names=("ann", "ben"))
    give_gold(project, project.items.filter(blind=False)[:45], answers_for)
    admin = make_member(project, "ada", "admin")
    for query in ("", "?question=topic"):
        when_done(signed_in(admin), f"{PAGES}prevalence/{query}")
    page = page_for(admin)
    for section in ("predictions/", "prevalence/", "options/", ""):
        page.goto(PAGES + section)
        assert serious_violations(page) == []
    page.get_by_role("link", name="topic").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Models for topic")
    page.get_by_role("link", name="Prevalence").click()
    expect(page.locator("#prevalence")).to_contain_text("of the items where outdoors is Yes")
    page.get_by_role("link", name="Predictions").click()
    expect(page.locator("#predictions li").first).to_contain_text("Needs gold for outdoors first")
    page.get_by_role("link", name="outdoors").first.click()
    expect(page.locator("#predictions li")).to_have_count(1)
    expect(page.get_by_role("heading", level=1)).to_have_text("Predictions for outdoors")
    line = page.locator("#predictions li").first
    line.get_by_role("button", name="Confirm").dblclick()
    expect(line).to_contain_text("ada decided it")
    assert project.golds.get(state="decided").question == 1
    page.get_by_label("Question").select_option("topic")
    expect(line.get_by_role("button", name="Confirm")).to_be_visible()
    page.goto(f"{PAGES}texts/")
    page.get_by_label("Texts").fill("Rain, frost and wind.")
    page.get_by_role("button", name="Predict").click()
    expect(page.locator("#result")).to_be_visible()
    catch_up_models()
    expect(page.locator("#result")).to_contain_text("topic Weather")
