"""Driving the annotator's screen."""

import pytest
from playwright.sync_api import expect

from annotation.models import Assignment
from annotation.work.own_work import read_given_answers

in_chromium = pytest.mark.django_db(transaction=True)
ANSWERS = "**/api/v1/projects/study/answers/"


def open_screen(page):
    """Waits for the last of its opening requests, which would else see what the test does next."""
    page.goto("/projects/study/annotate/")
    # The links are offered once the server has said all that it holds, or it has failed to.
    page.locator("#nothing-links:not([hidden]), #trouble:not([hidden])").first.wait_for(
        state="attached"
    )
    page.locator(".sentence[aria-current]").wait_for()
    return page


def text_on(page):
    """Waits if the test has typed faster than items arrive."""
    return page.locator(".sentence[aria-current]:visible").inner_text()


def press(page, *keys):
    """Press keys, and give the text that was on the screen before."""
    text = text_on(page)
    for key in keys:
        page.keyboard.press(key)
    return text


def all_saved(page):
    expect(page.locator("#save-state")).to_have_attribute("data-state", "saved")


def stored(member):
    """The member's answers as the API gives them, by text, with None for a skip."""
    done = Assignment.objects.filter(member=member, status__in=["answered", "skipped"])
    member.project.refresh_from_db()
    answers = read_given_answers(member.project.codebook, done)
    return {text: answers.get(id) for text, id in done.values_list("item__text", "id")}
