"""A model sways annotators only once held-out gold has shown that it is of use."""

import random

import pytest

from annotation.codebook.spec import from_spec
from annotation.items.additions import NewItem, add_items
from annotation.models import Suggestion
from annotation.work.hands import next_items
from classifier.models import Correction
from tests.classifier.corpus import (
    TOPICS,
    WORDS,
    catch_up_models,
    give_gold,
    options_of,
    topic_items,
)
from tests.factories import api_client, make_member, make_project, signed_in

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]
STATUS = "/api/v1/projects/study/models/status/"


@pytest.fixture
def project():
    labels = [{"name": name, "definition": " ".join(words)} for name, words in WORDS.items()]
    return make_project(codebook=from_spec({"labels": labels}), items=topic_items(150))


@pytest.fixture
def admin(project):
    return make_member(project, "ada", "admin")


def silence(admin):
    catch_up_models()
    return api_client(admin).get(STATUS).json()["silence"]


def test_suggestions_begin_once_the_model_is_scored(project, admin):
    assert "v1 had 0" in silence(admin)
    assert "first be scored" in signed_in(admin).get("/projects/study/models/").text
    give_gold(project, project.items.order_by("id")[:25])
    assert "v2 had 25" in silence(admin)
    assert not any(one["suggestion"] for one in next_items(make_member(project, "ann"), ahead=10))
    project.refresh_from_db()
    assert not project.model_influenced
    assert options_of(project).trusted_version is None

    give_gold(project, project.items.order_by("id")[:45])
    assert silence(admin) is None
    assert any(one["suggestion"] for one in next_items(make_member(project, "ben"), ahead=10))


def test_copies_and_swayed_gold_do_not_count_as_scored(project, admin):
    add_items(project, [NewItem(str(900 + 3 * n), "Goal, coach!") for n in range(40)])
    give_gold(project, project.items.filter(text="Goal, coach!"))
    swayed = list(project.items.order_by("id")[:40])
    give_gold(project, swayed)
    Correction.objects.bulk_create(Correction(item=item) for item in swayed)
    assert "had 1." in silence(admin)
    assert not Suggestion.objects.exists()


def test_a_model_of_random_gold_stays_silent(project, admin):
    draw = random.Random(0)
    give_gold(project, project.items.order_by("id")[:60], lambda item: draw.choice(TOPICS))
    assert "60 texts, Intercoder v1 did not do clearly better" in silence(admin)
    assert not Suggestion.objects.exists()


def test_an_admin_may_use_a_model_that_has_only_definitions(project, admin):
    catch_up_models()
    for allowed in (True, False):
        api_client(admin).patch(STATUS, {"use_unscored": allowed})
        assert (silence(admin) is None) == allowed == Suggestion.objects.exists()
