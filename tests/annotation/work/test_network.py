"""No answer is lost, doubled or put on the wrong item, whatever the network does."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from playwright.sync_api import expect

from annotation.models import Assignment, Revision
from annotation.work.hands import next_items
from tests.annotation.work.screen import (
    ANSWERS,
    all_saved,
    in_chromium,
    open_screen,
    press,
    stored,
    text_on,
)
from tests.factories import answer, make_member, make_project
from tests.installation import eventually

pytestmark = in_chromium


@pytest.fixture
def ann():
    return make_member(make_project(items=20), "ann")


@pytest.fixture
def page(ann, page_for):
    return open_screen(page_for(ann))


def answer_two(page):
    return {press(page, "9", "Enter"): ["Power"], press(page, "0", "Enter"): ["Wealth"]}


def test_a_slow_save_holds_nobody_up_and_is_shown(ann, page):
    waiting = []
    page.route(ANSWERS, lambda route: waiting.append(route), times=1)
    given = answer_two(page)
    assert len(given) == 2
    expect(page.locator("#save-state")).to_have_text("Still saving 2…")
    waiting[0].continue_()
    all_saved(page)
    assert stored(ann) == given


def test_work_goes_on_offline_until_the_items_run_out(ann, page):
    page.context.set_offline(True)
    given = answer_two(page) | answer_two(page) | answer_two(page)
    expect(page.locator("#nothing-title")).to_have_text("Waiting for the server")
    expect(page.locator("#trouble")).to_contain_text("6 answers kept in this browser")
    page.context.set_offline(False)
    all_saved(page)
    assert stored(ann) == given
    assert text_on(page) not in given


@pytest.mark.parametrize("status", [503, 200])
def test_failed_saves_outlive_a_reload(ann, page, status):
    page.route(ANSWERS, lambda route: route.fulfill(status=status, body="Not Intercoder"))
    given = answer_two(page)
    expect(page.locator("#trouble")).to_be_visible()
    open_screen(page)
    expect(page.locator("#save-state")).to_have_text("2 not saved yet")
    assert text_on(page) not in given
    assert stored(ann) == {}
    page.unroute(ANSWERS)
    all_saved(page)
    assert stored(ann) == given


def test_answers_still_on_their_way_are_sent_when_the_page_is_left(ann, page):
    page.evaluate(
        """() => { const send = fetch;
            window.fetch = (url, options) => options.keepalive ? send(url, options)
                : new Promise(() => {}); }"""
    )
    given = answer_two(page)
    page.goto("/")
    assert eventually(lambda: stored(ann) == given)
    all_saved(open_screen(page))
    assert Revision.objects.count() == 2


def test_a_lost_reply_does_not_double_the_answer(ann, page):
    page.route(ANSWERS, lambda route: (route.fetch(), route.abort()), times=1)
    given = answer_two(page)
    all_saved(page)
    assert (stored(ann), Revision.objects.count()) == (given, 2)
    assert text_on(page) not in given


def test_answers_wait_out_an_expired_sign_in(ann, page):
    ann.user.set_password("a long test phrase")
    ann.user.save()
    Session.objects.all().delete()
    given = answer_two(page)
    expect(page.locator("#trouble")).to_contain_text("Your sign-in has expired")
    page.get_by_role("link", name="Sign in").click()
    page.locator("[name=login]").fill("ann")
    page.locator("[name=password]").fill("a long test phrase")
    page.keyboard.press("Enter")
    all_saved(page)
    assert stored(ann) == given


def test_answers_are_never_sent_in_the_name_of_whoever_signs_in_next(ann, page, page_for):
    own = page.context.cookies()
    bob = make_member(ann.project, "bob")
    page.context.add_cookies(page_for(bob).context.cookies())
    given = answer_two(page)
    expect(page.locator("#trouble")).to_contain_text("Someone else is signed in")
    all_saved(open_screen(page))
    assert not Revision.objects.exists()
    page.context.add_cookies(own)
    all_saved(open_screen(page))
    assert (stored(ann), stored(bob)) == (given, {})


def test_with_two_tabs_the_last_answer_stands_and_no_item_comes_twice(ann, page):
    other = open_screen(page.context.new_page())
    other.evaluate("heard = 0; addEventListener('storage', (event) => event.newValue && heard++)")
    given = answer_two(page)
    all_saved(page)
    eventually(lambda: other.evaluate("heard") == 2)
    expect(other.locator("#message")).to_contain_text("in another tab")
    both = press(other, "7", "Enter")
    all_saved(other)
    assert (stored(ann), Revision.objects.count()) == (given | {both: ["Nature"]}, 3)
    assert text_on(other) not in given


def test_what_a_closed_tab_could_not_send_is_sent_by_another(ann, page):
    other = open_screen(page.context.new_page())
    page.context.set_offline(True)
    given = answer_two(other)
    expect(other.locator("#trouble")).to_be_visible()
    other.close()
    expect(page.locator("#save-state")).to_have_text("2 not saved yet")
    page.context.set_offline(False)
    all_saved(page)
    assert (stored(ann), Revision.objects.count()) == (given, 2)


def test_leaving_gives_back_the_items_held_ahead(ann, page):
    held = ann.assignments.filter(status="held")
    on_screen = text_on(page)
    assert held.count() > 1
    page.goto("/")
    eventually(lambda: [one.item.text for one in held.all()] == [on_screen])
    assert not ann.project.items.exclude(text=on_screen).filter(vacancies=0).exists()


def test_a_refused_answer_stays_in_view_and_blocks_no_other(ann, page):
    def misspell(route):
        route.continue_(post_data=route.request.post_data.replace("Power", "Pwoer"))

    page.route(ANSWERS, misspell, times=1)
    refused, kept = answer_two(page)
    expect(page.locator("#refusals")).to_contain_text("not a label")
    open_screen(page).get_by_role("button", name="Open it again").click()
    assert press(page, "9", "Enter") == refused
    all_saved(page)
    assert stored(ann) == {refused: ["Power"], kept: ["Wealth"]}


def test_a_page_left_open_keeps_its_late_answer_and_drops_what_others_took(ann, page_for):
    project, page = ann.project, page_for(ann)
    page.clock.install()
    left_open = text_on(open_screen(page))
    taken = list(project.items.filter(assignments__member=ann))
    Assignment.objects.update(served_at=timezone.now() - timedelta(hours=1))
    for name in ("bob", "cat"):
        next_items(other := make_member(project, name))
        for item in taken:
            answer(other, item, "Power")

    page.clock.fast_forward("01:00:00")
    with page.expect_response("**/my-progress/"):
        press(page, "0")
    assert press(page, "Enter") == left_open
    assert text_on(page) not in [item.text for item in taken]
    all_saved(page)
    assert stored(ann) == {left_open: ["Wealth"]}
    assert project.items.filter(answer_count__gt=2).count() == 1


def test_a_browser_without_storage_still_saves(ann, page):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    given = answer_two(page)
    all_saved(page)
    assert stored(ann) == given
