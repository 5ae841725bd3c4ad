"""A press does what its key shows, once, on any keyboard."""

import pytest
from playwright.sync_api import expect

from annotation.codebook import spec
from annotation.models import Revision
from tests.annotation.work.gold import suggest
from tests.annotation.work.screen import all_saved, in_chromium, open_screen, press, stored, text_on
from tests.factories import make_member, make_project

pytestmark = in_chromium


@pytest.fixture
def start(page_for):
    """Opens the screen with its steady clock in the test's hands, so that a slow machine's two
    presses are still a double press."""

    def start(project):
        ann = make_member(project, "ann")
        page = page_for(ann)
        page.add_init_script(
            """time = 0;
            performance.now = () => time;
            Object.defineProperty(Event.prototype, "timeStamp", { get: () => time });"""
        )
        return ann, open_screen(page)

    return start


def wait(page, milliseconds):
    page.evaluate(f"time += {milliseconds}")


def send_key(page, key, code, **fields):
    """Press a key of another layout than the browser's."""
    text = text_on(page)
    event = {"key": key, "code": code, "bubbles": True, "cancelable": True, **fields}
    page.evaluate(
        "(fields) => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', fields))",
        event,
    )
    return text


def test_a_double_press_deals_with_one_item_and_a_quick_reader_never_waits(start):
    project = make_project(items=20, blind_share=0)
    suggest(project, "Power")
    ann, page = start(project)
    expected = {}
    for key, labels in (("Space", ["Power"]), ("x", []), ("ArrowRight", None)):
        expected[press(page, key)] = labels
        wait(page, 150)
        press(page, key)
        wait(page, 350)
        expected[press(page, key)] = labels
        all_saved(page)
    for button, labels in (("#accept", ["Power"]), ("#skip", None)):
        expected[text_on(page)] = labels
        page.locator(button).dblclick()
        all_saved(page)
    for _ in range(2):
        expected[text_on(page)] = ["Nature"]
        page.locator(".pick", has_text="Nature").dblclick()
        page.locator("#submit").dblclick()
    all_saved(page)
    assert (stored(ann), Revision.objects.count()) == (expected, 10)


def test_a_change_after_going_back_is_saved_by_either_arrow(start):
    ann, page = start(make_project())
    first, second = press(page, "9", "Enter"), press(page, "9", "Enter")
    third = press(page, "3", "ArrowLeft", "7", "ArrowLeft", "0", "ArrowRight")
    expect(page.locator("#message")).to_have_text(
        "Changed the item that you left to: Power, Wealth"
    )
    # Hurrying forward stops at the item to answer, which still has what was picked for it.
    press(page, "Escape", "ArrowRight", "ArrowRight", "ArrowRight")
    expect(page.locator("#message")).to_contain_text("so it keeps: Nature, Power")
    assert text_on(page) == third
    assert press(page, "ArrowLeft", "Enter", "Enter") == third == text_on(page)
    all_saved(page)
    assert stored(ann) == {first: ["Power", "Wealth"], second: ["Nature", "Power"]}


def test_keys_mean_what_they_show_on_other_layouts(start):
    names = [*"ABCDEFG", "Человек", "Власть"]
    ann, page = start(make_project(codebook=spec.from_spec({"labels": names, "allow_none": True})))
    expected = {}
    czech, belgian, french = ("+", "Digit1"), ("!", "Digit8"), ("é", "Digit2")
    for key, label in ((czech, "A"), (belgian, "Человек"), (french, "B")):
        expected[send_key(page, *key)] = [label]
        press(page, "Enter")
    expected[send_key(page, "3", "Digit3", shiftKey=True)] = ["C"]
    press(page, "Enter")

    # The Russian x is also the first letter of a label here, so it waits for Enter.
    expected[send_key(page, "ч", "KeyX")] = []
    assert press(page, "Enter") in expected
    expected[send_key(page, "в", "KeyD")] = ["Власть"]
    expect(page.get_by_role("combobox")).to_have_value("в")
    send_key(page, "Enter", "Enter", keyCode=229)
    expect(page.get_by_role("combobox")).to_have_value("в")
    press(page, "Enter", "Enter")

    send_key(page, "*", "BracketRight", shiftKey=True)
    send_key(page, "Enter", "Enter", keyCode=229)
    expect(page.get_by_role("dialog")).to_be_visible()
    all_saved(page)
    assert stored(ann) == expected


def test_the_russian_x_answers_none_and_a_labels_own_letter_comes_first(start):
    labels = [{"name": "Да", "key": "д"}, {"name": "Нет", "key": "l"}, {"name": "Q", "key": "q"}]
    ann, page = start(make_project(codebook=spec.from_spec({"labels": labels, "allow_none": True})))
    expected = {send_key(page, "ч", "KeyX"): []}
    for key, label in ((("д", "KeyL"), "Да"), (("й", "KeyQ"), "Q"), (("q", "KeyA"), "Q")):
        expected[send_key(page, *key)] = [label]
        press(page, "Enter")
    all_saved(page)
    assert stored(ann) == expected
