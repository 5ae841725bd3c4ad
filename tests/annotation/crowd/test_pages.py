from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.annotation.crowd.people import add_training, make_study
from tests.annotation.crowd.stand_in import WORKSPACE
from tests.annotation.work.screen import ANSWERS, press
from tests.browser import serious_violations


@pytest.mark.django_db(transaction=True)
def test_a_signed_study_from_making_its_link_to_the_way_back_to_prolific(
    page_for, new_page, stand_in
):
    admin = make_study(8)
    add_training(admin, gold=2, count=1)
    desk = page_for(admin)
    desk.goto("/projects/study/crowds/")
    desk.get_by_label("Name").fill("Moods of sentences")
    desk.get_by_label("Who comes").select_option("prolific_signed")
    desk.get_by_label("workspace").fill(WORKSPACE)
    desk.get_by_label("Answers from each").fill("2")
    desk.get_by_label("Places").fill("5")
    desk.get_by_label("Consent text").fill("We store your answers and your Prolific id.")
    desk.get_by_text("Codes, redirect").click()
    desk.get_by_label("Code for finishing").fill("DONE1234")
    desk.get_by_label("Address to send").fill(stand_in.exit_address)
    desk.get_by_role("button", name="Make the link").click()
    address = desk.locator("#address").input_value().partition("?")[0]

    page = new_page()
    page.clock.install()
    page.goto(f"{address}?{urlencode(stand_in.signed(address, 1))}")
    page.get_by_label("I agree").check()
    page.get_by_role("button", name="Start").click()
    page.get_by_role("link", name="Go to the items").click()
    for key, verdict in (("2", "Gold is"), ("1", "Right.")):
        press(page, key, "Enter")
        expect(page.locator("#message")).to_contain_text(verdict)
        page.clock.fast_forward(1000)
        page.keyboard.press("Enter")
        if key == "2":
            page.get_by_role("button", name="Try again").click()
            page.get_by_role("link", name="Go to the items").click()
    expect(page.locator("#progress")).to_contain_text("0 of your 2")
    press(page, "1", "Enter")
    page.clock.fast_forward(1000)
    press(page, "1", "Enter")

    # A changed answer that has not left the browser holds back the code.
    page.wait_for_url("**/my-part/")
    page.get_by_role("link", name="Look over my answers").click()
    page.get_by_role("link", name="Change").first.click()
    page.route(ANSWERS, lambda route: route.abort())
    press(page, "2", "Enter")
    page.goto(address.partition("/join/")[0] + "/my-part/")
    expect(page.locator("#unsent")).to_contain_text("not saved yet")
    expect(page.locator("#finish")).to_be_disabled()
    page.unroute(ANSWERS)
    page.clock.fast_forward(10_000)
    page.locator("#finish").click()
    expect(page.locator("#code")).to_have_text("DONE1234")
    expect(page.locator("#leaving")).to_be_visible()
    page.clock.fast_forward(5000)
    page.wait_for_url("**/submissions/complete?cc=DONE1234")
    assert stand_in.codes[-1] == "DONE1234"
    assert (
        admin.project.members.get(name="Worker 1")
        .assignments.filter(kind="work", revisions__isnull=False)
        .count()
        == 3
    )

    desk.reload()
    desk.get_by_role("button", name="Make an approval list").click()
    with desk.expect_download() as download:
        desk.get_by_role("link", name="Download approval list").click()
    assert download.value.path().read_text() == f"b{1:023x}\n"
    desk.once("dialog", lambda dialog: dialog.accept())
    desk.get_by_label("Tick Worker 1").check()
    desk.get_by_role("button", name="Set their answers aside").click()
    expect(desk.get_by_role("row", name="Worker 1")).to_contain_text("Set aside")
    assert serious_violations(desk) == []
