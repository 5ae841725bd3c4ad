import datetime

import numpy as np
import pytest
from playwright.sync_api import expect

from annotation.items.additions import add_items
from classifier.production import drift, pins
from classifier.raters import versions
from tests.browser import serious_violations
from tests.classifier.corpus import (
    TOPICS,
    catch_up_models,
    give_gold,
    topic_items,
    topic_project,
    train_one,
)
from tests.classifier.news import API, PAGES
from tests.factories import api_client, make_member

FIRST = datetime.date(2024, 1, 1)


def simulated(seed, accuracy, trained_until=None):
    """One item a day, right with the chance that `accuracy` gives for it."""
    right, ids = (
        np.random.default_rng(seed).random(len(accuracy)) < accuracy,
        np.arange(len(accuracy)),
    )
    return drift.over_time(
        [(1,)] * len(ids),
        [(1,) if one else (2,) for one in right],
        day=FIRST.toordinal() + ids,
        document=-1 - ids,
        text=ids,
        trained_until=trained_until,
    )


def test_a_fall_is_found_and_chance_is_not():
    steady, cut = np.full(360, 0.8), FIRST + datetime.timedelta(239)
    assert sum(bool(simulated(seed, steady, cut)["fall"]) for seed in range(60)) <= 1
    falling = np.r_[steady[:240], np.full(120, 0.5)]
    assert all(simulated(seed, falling, cut)["fall"] for seed in range(10))
    # A version that has learnt from the latest gold is still held to it.
    found = simulated(0, np.r_[steady[:305], np.full(55, 0.3)])
    assert (found["unit"], len(found["periods"])) == ("month", 12)
    assert found["fall"]["since"] == "2024-11-01"
    assert not simulated(0, falling[::-1], cut)["fall"]
    assert simulated(0, steady[:29]) is None


@pytest.mark.django_db(transaction=True)
def test_a_pinned_version_is_scored_on_new_gold_and_its_fall_is_shown(page_for):
    project = topic_project(items=90, gold=90)
    first, admin = train_one(project), make_member(project, "ada", "admin")
    page = page_for(admin)
    page.goto(f"{PAGES}{first.pk}/")
    expect(page.locator("#over-time svg")).to_be_visible()
    expect(page.get_by_text("has fallen")).to_have_count(0)
    page.get_by_role("button", name="Pin", exact=True).click()
    expect(page.get_by_text("It is pinned")).to_be_visible()

    versions.change_options(admin, retrain=False)
    train_one(project)
    add_items(project, topic_items(45, start=90))
    give_gold(project, project.items.order_by("id")[90:], lambda item: TOPICS[int(item.key) % 2])
    catch_up_models()
    page.goto(PAGES)
    catch_up_models()
    assert not pins.unscored_gold(project, first).exists()
    found = api_client(admin).get(f"{API}models/{first.pk}/").json()
    assert found["pinned"]
    assert found["comparison"]["drift"]["fall"]["since"] == "2024-04-01"
    page.goto(PAGES)
    expect(page.get_by_text("has fallen")).to_have_count(2)
    page.locator(".note").get_by_role("link", name="Intercoder v1").click()
    expect(page.get_by_text("dated 2024-04-01 or later")).to_be_visible()
    assert serious_violations(page) == []
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the model").click()
    assert download.value.suggested_filename == "study-v1.model"
