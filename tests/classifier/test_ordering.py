from itertools import groupby

import pytest
from django.db.models import F

from annotation.work.hands import next_items
from classifier.models import Prediction
from classifier.raters import versions
from tests.classifier.corpus import catch_up_models, options_of, topic_items, topic_project
from tests.factories import make_member

pytestmark = pytest.mark.django_db


def ranks(items):
    return dict(items.values_list("id", "rank"))


def order(project, how):
    # This corpus is too plain for a model to be unsure of.
    Prediction.objects.update(priority=F("item") * 37 % 101)
    versions.change_options(make_member(project, "ada", "admin"), order=how)
    catch_up_models()
    project.refresh_from_db()


def test_informative_items_come_first_and_blind_or_served_ones_stay():
    project = topic_project()
    held = next_items(make_member(project, "ann"), ahead=4)
    catch_up_models()
    before = ranks(project.items)
    fixed = project.items.filter(blind=True) | project.items.filter(
        id__in=[one["item"]["id"] for one in held]
    )
    assert not project.model_influenced

    order(project, "informative")
    assert project.model_influenced
    assert ranks(fixed).items() <= before.items()
    assert sorted(ranks(project.items).values()) == sorted(before.values())
    moved = options_of(project).active.predictions.filter(item__golds__value=None)
    priorities = [one.priority for one in moved.exclude(item__in=fixed).order_by("item__rank")]
    assert priorities == sorted(priorities, reverse=True)

    order(project, "random")
    assert ranks(project.items) == before


def test_documents_move_whole():
    items = [item._replace(document=f"d{int(item.key) // 10}") for item in topic_items(300)]
    project = topic_project(items)
    catch_up_models()
    before = ranks(project.items)
    order(project, "informative")
    assert ranks(project.items) != before
    served = project.items.filter(blind=False, golds__value=None).order_by("rank")
    runs = [list(run) for _, run in groupby(served, lambda item: item.document_id)]
    assert len(runs) == 24
    for run in runs:
        assert [item.position for item in run] == sorted(item.position for item in run)
