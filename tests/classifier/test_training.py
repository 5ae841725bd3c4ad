import pytest
from django.core.management import call_command

from annotation.answers.values import stored_labels
from annotation.items.additions import add_items
from classifier.prevalence import report_figures
from tests.classifier.corpus import (
    catch_up_models,
    give_gold,
    options_of,
    topic_items,
    topic_of,
    topic_project,
)
from tests.factories import api_client, make_member

pytestmark = pytest.mark.django_db


def test_train_gives_every_item_a_prediction_and_suggests_where_not_blind():
    project = topic_project()
    call_command("train", project.slug)
    answers, items = stored_labels(project, project.codebook.question()), project.items.in_bulk()
    found = options_of(project).active.predictions.order_by("item")
    assert [row.item_id for row in found] == sorted(items)
    right = [
        project.codebook.question().format(answers[row.value_id]) == topic_of(items[row.item_id])
        for row in found
    ]
    assert sum(right) > 0.9 * len(items)

    client = api_client(make_member(project, "ann"))
    hand = client.post("/api/v1/projects/study/next/", {"ahead": 10}).json()
    for served in [hand, *hand["ahead"]]:
        assert (served["suggestion"] is None) == items[served["item"]["id"]].blind
    assert report_figures(project, project.codebook.question())["Sport"]["value"] is None


def test_the_worker_retrains_as_gold_grows_but_not_for_each_item():
    project = topic_project()
    catch_up_models()
    assert options_of(project).active.example_count == 60
    give_gold(project, project.items.filter(golds__value=None)[:2])
    catch_up_models()
    assert project.predictors.count() == 1
    give_gold(project, project.items.filter(golds__value=None)[:4])
    catch_up_models()
    assert options_of(project).active.example_count == 66


def test_new_items_get_suggestions_without_a_new_version():
    project = topic_project()
    catch_up_models()
    add_items(project, topic_items(30, start=150))
    catch_up_models()
    assert project.predictors.count() == 1
    assert project.items.filter(suggestions__isnull=False).count() == 180
