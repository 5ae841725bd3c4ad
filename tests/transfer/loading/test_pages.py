import pytest
from playwright.sync_api import expect

from annotation.jobs.runner import catch_up
from tests.browser import serious_violations
from tests.factories import make_member, make_project

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def project():
    return make_project(items=0)


@pytest.fixture
def page(project, page_for):
    page = page_for(make_member(project, "ada", "admin"))
    page.goto("/projects/study/loads/")
    return page


def finish(page, project):
    expect(page.get_by_role("progressbar")).to_be_visible()
    catch_up(project.jobs.filter(kind="load"))
    expect(page.get_by_role("button", name="Undo this load")).to_be_visible()
    project.refresh_from_db()


@pytest.mark.also_on_postgresql
def test_a_sheet_is_asked_about_corrected_loaded_and_undone(page, project):
    sheet = (
        b"items,a_c1,a_c2,b_c1,b_c2\n<script>alert(1)</script>,Power,99,1,2\nTwo,Power,Nature,1,1"
    )
    page.set_input_files("[type=file]", {"name": "a.csv", "mimeType": "text/csv", "buffer": sheet})
    assert serious_violations(page) == []
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("region", name="first rows")).to_contain_text("<script>")
    page.get_by_role("button", name="a", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("no text column")
    # The script that sends a changed form comes after the page.
    page.wait_for_load_state()
    page.get_by_label("Read items as").select_option("Text")
    expect(page.get_by_role("alert")).to_contain_text('"99" is not a label')
    page.wait_for_load_state()
    page.get_by_label("Read “99” as").select_option("(not coded)")
    expect(page.get_by_text("<script>alert(1)</script>")).to_be_visible()
    start = page.get_by_role("button", name="Load 2 items and 3 answers")
    expect(start).to_be_visible()
    assert serious_violations(page) == []
    start.click()
    finish(page, project)
    assert project.item_count == 2

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo this load").click()
    expect(page.get_by_text("This load was undone")).to_be_visible()
    assert not project.stored_items.exists()


def test_pasted_sentences_are_joined_and_split_before_they_are_loaded(page, project):
    page.get_by_label("Or paste text").fill("One here. Two here. Three; four.")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("link", name="Join or split").click()
    page.get_by_role("button", name="Join to the one above").first.click()
    page.get_by_role("textbox").last.focus()
    for key in ("End", *["ArrowLeft"] * 5, "Enter"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Load 3 items").click()
    finish(page, project)
    loaded = [item.text for item in project.items.order_by("position")]
    assert loaded == ["One here. Two here.", "Three;", "four."]


def test_an_argilla_export_without_statuses_waits_for_a_word_on_its_drafts(page):
    export = (
        b'[{"fields": {"text": "A"}, "responses": {"q": [{"value": "Power", "user_id": "u"}]}}]'
    )
    page.set_input_files(
        "[type=file]", {"name": "a.json", "mimeType": "text/plain", "buffer": export}
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("choose “Count drafts too”")
    page.wait_for_load_state()
    page.get_by_label("Count drafts too").check()
    expect(page.get_by_role("button", name="Load 1 item and 1 answer")).to_be_visible()


def test_annotators_do_not_open_the_page(project, client):
    for name, role, status in (
        ("ada", "admin", 200),
        ("cy", "curator", 200),
        ("al", "annotator", 403),
    ):
        client.force_login(make_member(project, name, role).user)
        assert client.get("/projects/study/loads/").status_code == status
    client.force_login(make_member(make_project("other"), "oz", "admin").user)
    assert client.get("/projects/study/loads/").status_code == 404
