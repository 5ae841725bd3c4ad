import pytest
from django.utils import timezone
from playwright.sync_api import expect

from goldstandard.bulk import steps
from goldstandard.decisions.outcomes import decide
from goldstandard.models import Claim
from goldstandard.releases.freeze import create_release
from tests.browser import serious_violations
from tests.goldstandard.conftest import gold_of, make_team, queued

QUEUE = "/projects/study/gold/"


@pytest.fixture
def team(transactional_db):
    team = make_team(items=["Taxes rose.", "Taxes rose.", "<b>Forests</b> burn."])
    team.answered(0, "Wealth|Power", "Wealth|Nature")
    team.answered(1, "Wealth|Power", "Wealth|Nature")
    team.answered(2, "Nature|Power", "Nature")
    return team


def desk(page_for, member):
    page = page_for(member)
    page.goto(QUEUE)
    expect(page.locator("#work")).to_be_visible()
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def fits(page):
    return page.evaluate(
        """[document.documentElement, document.querySelector('.picker-board')]
        .every((one) => one.scrollHeight <= one.clientHeight)"""
    )


def test_label_sets_are_decided_by_keyboard(team, page_for):
    page = desk(page_for, team.kim)
    expect(page.get_by_role("checkbox", name="Wealth")).to_be_checked()
    expect(page.get_by_role("checkbox", name="Power")).not_to_be_checked()
    assert "ana" not in page.locator("main").inner_text()
    assert fits(page)
    assert serious_violations(page) == []

    press(page, "c", "Shift+G", ";")
    page.keyboard.type("Tax is power.")
    press(page, "Enter")
    expect(page.locator("#precedents")).to_contain_text("Guideline gap · Tax is power.")
    expect(page.locator("#last")).to_contain_text("ana: Power, Wealth")
    assert gold_of(team.items[0]) == ("decided", "Power|Wealth")

    press(page, "Delete")
    expect(page.locator("#item")).to_contain_text("<b>Forests</b> burn.")
    press(page, "ArrowLeft")
    expect(page.locator("#item")).to_contain_text("Taxes rose.")
    assert gold_of(team.items[1]) == ("disputed", None)
    expect(page.locator("#left")).to_have_text("2 left")
    press(page, "Enter")
    expect(page.locator("#item:visible")).to_contain_text("<b>Forests</b> burn.")
    press(page, "x", "Enter")
    expect(page.get_by_text("No disputes to decide")).to_be_visible()
    assert [gold_of(item)[1] for item in team.items[1:]] == ["Wealth", "(none)"]


def strike(page, *keys):
    """Key events as another layout sends them, each given by its fields, with no pause between."""
    page.evaluate(
        """(keys) => keys.forEach((fields) => document.activeElement.dispatchEvent(
            new KeyboardEvent("keydown", { ...fields, bubbles: true, cancelable: true })))""",
        keys,
    )


def test_a_double_press_deals_with_one_item(transactional_db, page_for):
    team = make_team(items=8)
    for index in range(8):
        team.answered(index, "Wealth|Power", "Wealth")
    page = desk(page_for, team.kim)

    def shows(number):
        expect(page.locator("#item")).to_contain_text(f"number {number}.")
        expect(page.locator("#save-state")).to_have_text("All saved")

    for number, key in enumerate(["Enter", "Delete", "+", "ArrowRight"], 2):
        strike(page, {"key": key}, {"key": key})
        shows(number)
    page.locator("#pass").dblclick()
    shows(6)
    page.locator("#decide").dblclick()
    shows(7)
    page.once("dialog", lambda dialog: dialog.accept())
    strike(page, {"key": "E", "shiftKey": True}, {"key": "Enter"})
    shows(8)
    strike(page, {"key": "ArrowLeft"}, {"key": "ArrowLeft"})
    shows(7)
    live = team.project.decisions.filter(undone_at=None).order_by("id")
    assert list(live.values_list("item__key", "outcome")) == [
        ("1", "gold"),
        ("2", "exclude"),
        ("3", "more"),
        ("6", "gold"),
    ]


def test_keys_work_on_other_layouts_and_leave_an_input_method_alone(team, page_for):
    page = desk(page_for, team.kim)
    first, *_, eighth = (label.name for label in team.project.codebook.question().labels[:8])
    russian_c, russian_g = {"key": "\u0441", "code": "KeyC"}, {"key": "П", "code": "KeyG"}
    czech_1, belgian_8 = {"key": "+", "code": "Digit1"}, {"key": "!", "code": "Digit8"}
    strike(page, russian_c, czech_1, belgian_8, russian_g | {"shiftKey": True})
    page.locator("#note").fill("税")
    strike(page, {"key": "Enter", "isComposing": True}, {"key": "Enter", "keyCode": 229})
    expect(page.locator("#note")).to_have_value("税")
    strike(page, {"key": "Enter"}, {"key": "=", "code": "Minus"})
    expect(page.locator("#last")).to_contain_text("Asked for one more answer")
    decided = team.project.decisions.earliest("id")
    assert (decided.outcome, decided.reason, decided.note) == ("gold", "gap", "税")
    assert gold_of(team.items[0])[1] == f"{first}|{eighth}|Power|Wealth"


def test_a_curator_who_comes_back_is_told_what_became_of_their_item(team, page_for):
    page = page_for(team.kim)
    page.clock.install()
    page.goto(QUEUE)
    expect(page.locator("#work")).to_be_visible()

    def set_hidden(hidden):
        page.evaluate(
            """(value) => {
                Object.defineProperty(document, "hidden", { value, configurable: true });
                document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )

    set_hidden(True)
    Claim.objects.all().delete()
    with page.expect_response("**/queue/"):
        page.clock.fast_forward("01:01")
    assert queued(team.lee) == []

    Claim.objects.update(expires_at=timezone.now())
    assert queued(team.lee, count=1) == ["1"]
    set_hidden(False)
    expect(page.locator("#news")).to_contain_text("lee has this item before them now")
    decide(team.lee, item_id=team.items[0].pk, outcome="more", note="Close call.")
    set_hidden(False)
    expect(page.locator("#news")).to_contain_text("lee has dealt with this item")
    assert fits(page)
    press(page, "Enter")
    expect(page.locator("#refusals")).to_contain_text("asked for one more answer")
    assert gold_of(team.items[0]) == ("open", None)
    page.get_by_role("button", name="Open it again").click()
    expect(page.locator("#answers")).to_contain_text("lee asked for one more answer")
    press(page, "Enter")
    expect(page.locator("#last")).to_contain_text("Decided: Wealth")


def test_accept_takes_only_the_threshold_that_the_page_counted_for(transactional_db, page_for):
    team = make_team(per_item=3)
    item = team.answered(0, "Power", "Power", "Nature")
    page = page_for(team.kim)
    page.goto(f"{QUEUE}bulk/{steps.propose(team.kim, method='majority').pk}/")
    threshold, accept = page.get_by_label("Least confidence"), "Accept 1 proposal"
    threshold.fill("80")
    page.get_by_role("button", name=accept).click()
    expect(page.get_by_text("Nothing is accepted yet")).to_be_visible()
    expect(page.get_by_text("No proposal is that confident")).to_be_visible()
    threshold.fill("65")
    threshold.press("Enter")
    expect(page.get_by_role("button", name=accept)).to_be_visible()
    assert gold_of(item) == ("disputed", None)
    page.get_by_role("button", name=accept).click()
    expect(page.get_by_text("at a confidence of 65% or more")).to_be_visible()
    assert gold_of(item) == ("decided", "Power")


def test_a_headline_takes_an_answer_or_any_other_label(transactional_db, page_for):
    team = make_team(codebook="headlines", items=2)
    for index in range(2):
        team.answered(index, "Cyber Issues - Negative", "Spam")
    page = desk(page_for, team.kim)
    assert fits(page)
    press(page, "Enter")
    expect(page.locator("#hint")).to_have_text("Choose a label first.")
    press(page, "c", "Enter", "1", "1", "1", "Enter")
    expect(page.get_by_text("No disputes to decide")).to_be_visible()
    assert [gold_of(item)[1] for item in team.items] == [
        "Spam",
        team.project.codebook.question().labels[0].name,
    ]


@pytest.mark.also_on_postgresql
def test_the_second_curator_sees_the_first_decision_before_replacing_it(team, page_for):
    page = desk(page_for, team.kim)
    decide(team.lee, item_id=team.items[0].pk, labels=["Nature"], note="Green.")
    press(page, "Enter")
    expect(page.locator("#refusals")).to_contain_text("lee got there first")
    assert gold_of(team.items[0]) == ("decided", "Nature")
    page.get_by_role("button", name="Open it again").click()
    expect(page.locator("#answers")).to_contain_text("Decided by lee · Green.")
    page.get_by_role("button", name="Overrule").click()
    expect(page.locator("#last")).to_contain_text("Decided: Wealth")
    assert gold_of(team.items[0]) == ("decided", "Wealth")


def test_undoing_a_refused_decision_leaves_the_one_before_it(team, page_for):
    page = desk(page_for, team.kim)
    decide(team.lee, item_id=team.items[1].pk, labels=["Nature"])
    press(page, "Enter", "Delete")
    expect(page.locator("#refusals")).to_contain_text("lee got there first")
    press(page, "ArrowLeft")
    expect(page.locator("#answers")).to_contain_text("Decided by lee")
    expect(page.locator("#refusals")).to_be_empty()
    assert gold_of(team.items[0]) == ("decided", "Wealth")


def test_a_decision_made_while_the_network_is_down_outlives_a_reload(team, page_for):
    page = desk(page_for, team.kim)
    page.route("**/decisions/", lambda route: route.abort())
    press(page, "Enter")
    expect(page.locator("#save-state")).to_have_text("1 not saved yet")
    page.goto("about:blank")
    page.unroute("**/decisions/")
    page.goto(QUEUE)
    expect(page.locator("#left")).to_have_text("2 left")
    assert gold_of(team.items[0]) == ("decided", "Wealth")


def test_a_decision_is_never_sent_in_the_name_of_whoever_signs_in_next(team, page_for):
    page = desk(page_for, team.kim)
    own = page.context.cookies()
    page.context.add_cookies(page_for(team.lee).context.cookies())
    press(page, "Enter")
    expect(page.locator("#trouble")).to_contain_text("Someone else is signed in")
    assert not team.project.decisions.exists()
    page.context.add_cookies(own)
    page.reload()
    expect(page.locator("#left")).to_have_text("2 left")
    assert team.project.decisions.get().author == team.kim


def test_an_objection_is_made_and_answered_in_the_browser(team, page_for):
    decide(team.kim, item_id=team.items[2].pk, labels=["Nature"], reason="slip")
    page = page_for(team.ana)
    page.goto("/projects/study/feedback/")
    page.get_by_text("Object to this gold", exact=True).click()
    page.get_by_label("Why should the gold change?").fill("Fire is power.")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("Waiting for a curator")).to_be_visible()
    assert serious_violations(page) == []

    curator = page_for(team.lee)
    curator.goto(f"{QUEUE}items/{team.items[2].pk}/")
    expect(curator.locator("#precedents")).to_contain_text("Fire is power.")
    press(curator, "Enter")
    expect(curator.locator("#answers")).to_contain_text("Decided by lee · Slip")
    page.reload()
    expect(page.get_by_text("A curator has looked again")).to_be_visible()


def test_the_forms_for_batches_releases_and_the_log(db, client):
    team = make_team(per_item=3)
    item = team.answered(0, "Power", "Power", "Nature")
    team.answered(1, "Power", "Power", "Power")
    client.force_login(team.kim.user)
    old = create_release(team.kim, name="v1")
    batch = client.post(f"{QUEUE}bulk/", {"method": "majority"}).url
    assert "Accept 1 proposal<" in client.get(batch).text
    assert "No proposal is that confident" in client.get(batch, {"percent": 90}).text
    client.post(batch, {"percent": 60})
    assert gold_of(item) == ("decided", "Power")

    client.post(f"{QUEUE}releases/", {"name": "v2"})
    assert "already a release" in client.post(f"{QUEUE}releases/", {"name": "v2"}).text
    sides = {"old": old.pk, "new": team.project.releases.get(name="v2").pk}
    assert item.text in client.get(f"{QUEUE}releases/compare/", sides).text

    made = decide(team.kim, item_id=item.pk, outcome="exclude", note="Off topic.")
    assert "Off topic." in client.get(f"{QUEUE}decisions/").text
    client.post(f"{QUEUE}decisions/", {"undo": made.pk})
    client.post(batch, {"undo": ""})
    assert gold_of(item) == ("disputed", None)
    assert steps.Status.UNDONE.label in client.get(f"{QUEUE}bulk/").text
