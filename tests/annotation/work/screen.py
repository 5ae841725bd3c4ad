"""Driving the annotator's screen."""

import pytest
from playwright.sync_api import expect

from annotation import label_sets
from annotation.models import Assignment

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
    """The member's answers as label names by text, with None for a skip."""
    done = Assignment.objects.filter(member=member, status__in=["answered", "skipped"])
    member.project.refresh_from_db()
    return {
        text: label_sets.names(member.project, key)
        for text, key in done.values_list("item__text", "label_set__key")
    }
