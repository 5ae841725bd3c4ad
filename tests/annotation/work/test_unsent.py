"""Answers that wait in a browser are shown and sent on every page, and never undo later ones."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from playwright.sync_api import expect

from annotation.models import Revision
from annotation.work.hands import next_items
from tests.annotation.work.screen import ANSWERS, all_saved, in_chromium, open_screen, press, stored
from tests.browser import serious_violations
from tests.factories import answer, make_member, make_project

pytestmark = in_chromium


@pytest.fixture
def ann():
    return make_member(make_project(), "ann")


def leave_unsent(page, *keys):
    page.context.route(ANSWERS, lambda route: route.fulfill(status=503))
    text = press(page, *keys)
    expect(page.locator("#trouble")).to_be_visible()
    return text


@pytest.mark.parametrize("days_off", [3, -3])
def test_the_answer_given_last_stands_whatever_the_devices_clock_says(ann, page_for, days_off):
    laptop = page_for(ann)
    laptop.clock.set_system_time(datetime.now(UTC) + timedelta(days=days_off))
    opened = datetime.now(UTC)
    open_screen(laptop)
    slack = datetime.now(UTC) - opened
    overtaken = leave_unsent(laptop, "9", "Enter")
    # A page's idea of the server's time may be late by as long as a request takes.
    laptop.wait_for_timeout(slack.total_seconds() * 1000)
    answer(ann, ann.project.items.get(text=overtaken), "Wealth")
    changed = laptop.locator(".sentence[aria-current]").inner_text()
    answer(ann, ann.project.items.get(text=changed), "Wealth")
    press(laptop, "7", "Enter")

    laptop.context.unroute(ANSWERS)
    all_saved(laptop)
    expect(laptop.locator("#message")).to_contain_text("that answer stands: Wealth")
    assert stored(ann) == {overtaken: ["Wealth"], changed: ["Nature"]}
    assert Revision.objects.count() == 4


def test_other_pages_show_and_send_them_and_signing_out_asks_first(ann, page_for):
    page = open_screen(page_for(ann))
    first = leave_unsent(page, "9", "Enter")
    page.goto("/")
    expect(page.locator("#unsent")).to_contain_text("1 answer for study is not saved yet")
    assert serious_violations(page) == []
    page.context.unroute(ANSWERS)
    expect(page.locator("#unsent")).to_contain_text("Sent 1 answer for study")

    second = leave_unsent(open_screen(page), "7", "Enter")
    page.locator(".account-menu summary").click()
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("button", name="Sign out").click()
    assert "1 answer in this browser is not saved yet" in asked.value.message
    assert Session.objects.exists()
    page.context.unroute(ANSWERS)
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/login/**")
    assert stored(ann) == {first: ["Power"], second: ["Nature"]}


def test_what_the_first_release_left_is_sent_but_only_by_its_author(ann, page_for):
    older, newer = next_items(ann, ahead=1)
    answer(ann, ann.project.items.get(id=newer["item"]["id"]), "Wealth")
    page = page_for(make_member(ann.project, "bob"))
    page.goto("/")
    for key, served in (("a", older), ("b", newer)):
        body = {"item": served["item"]["id"], "assignment": served["assignment"], "version": 1}
        entry = {
            "path": "answers",
            "served": served,
            "counts": True,
            "body": body | {"labels": ["Power"], "seconds": 2},
            "key": key,
            "order": page.evaluate("Date.now() - 3600_000"),
        }
        stored_as = [ann.storage_key("outbox") + key, json.dumps(entry)]
        page.evaluate("(pair) => localStorage.setItem(...pair)", stored_as)
    page.reload()
    expect(page.locator("#unsent")).to_contain_text(
        "2 answers in this browser are not saved yet, f"
    )
    page.context.clear_cookies()
    page.reload()
    expect(page.locator("#unsent")).to_contain_text("when whoever gave them signs in here")
    assert Revision.objects.count() == 1

    page.context.add_cookies(page_for(ann).context.cookies())
    page.goto("/")
    expect(page.locator("#unsent")).to_contain_text("Sent 2 answers")
    assert stored(ann) == {older["item"]["text"]: ["Power"], newer["item"]["text"]: ["Wealth"]}


def test_a_curators_unsent_decision_is_sent_from_another_page(ann, page_for):
    project, item = ann.project, ann.project.items.first()
    bob, cat = make_member(project, "bob"), make_member(project, "cat", "curator")
    answer(ann, item, "Power")
    answer(bob, item, "Power", "Wealth")
    page = page_for(cat)
    page.context.route("**/decisions/", lambda route: route.fulfill(status=503))
    page.goto(reverse("gold:queue", args=[project.slug]))
    press(page, "Enter")
    expect(page.locator("#trouble")).to_be_visible()
    page.goto("/")
    expect(page.locator("#unsent")).to_contain_text("1 decision for study is not saved yet")
    page.context.unroute("**/decisions/")
    expect(page.locator("#unsent")).to_contain_text("Sent 1 decision")
    assert project.decisions.get().item == item
