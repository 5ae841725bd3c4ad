import pytest
from playwright.sync_api import expect

from annotation.codebook.spec import from_spec, to_spec
from annotation.editor.descriptions import guidelines_html
from annotation.editor.versions import publish as publish_version
from tests.browser import serious_violations
from tests.factories import (
    CLIMATE,
    answer,
    api_client,
    gold_of,
    make_member,
    make_project,
    signed_in,
)

API = "/api/v1/projects/study/codebook/"


def press(page, name):
    """Press one of the editor's buttons, and not its namesake in the preview."""
    page.get_by_role("button", name=name, exact=True).and_(page.locator(":not(.pick)")).click()


def test_guidelines_run_no_script_and_fetch_nothing():
    html = guidelines_html("# T\n<script>x</script> [a](javascript:x) ![i](http://x.test/i) **b**")
    assert html.startswith("<h3>T</h3>")
    assert "<strong>b</strong>" in html
    assert not any(bad in html for bad in ("<script", 'href="javascript', "<img"))


@pytest.mark.django_db
def test_annotators_read_what_changed_before_they_go_on():
    project = make_project()
    admin, coder = make_member(project, "boss", "admin"), make_member(project, "a")

    def publish(by, guidelines):
        codebook = to_spec(project.codebook) | {"guidelines": guidelines}
        return api_client(by).post(API, {"codebook": codebook, "note": "Please <read>"})

    assert publish(coder, "Mine").status_code == 403
    assert publish(admin, "Be brief.").status_code == 201
    client, changes = signed_in(coder), "/projects/study/codebook/changes/"
    assert "Please &lt;read&gt;" in client.get(changes).text
    publish(admin, "Be kind.")
    assert client.post(changes, {"version": 2}).url == "/projects/study/annotate/"
    assert "Be <del>brief</del><ins>kind</ins>." in client.get(changes).text
    assert api_client(coder).post(f"{API}changes/", {"version": 99}).json()["since"] == 3
    assert client.get(changes).url == "/projects/study/annotate/"
    assert len(api_client(coder).get(f"{API}versions/").json()["results"]) == 3


def test_editing_in_the_browser(page_for, tmp_path):
    labels = {"labels": ["Spam", "Junk", "Ham", "Unused"], "differences": [["Spam", "Ham", 0.5]]}
    project = make_project(codebook=from_spec(labels), items=2)
    admin = make_member(project, "boss", "admin")
    first, second = project.items.order_by("id")
    answer(admin, first, "Junk")
    answer(admin, second, "Ham")
    page = page_for(admin)
    page.goto("/projects/study/codebook/edit/")

    def click(name):
        press(page, name)

    def publish():
        click("Publish")
        page.wait_for_url("**/versions/")
        project.refresh_from_db()
        return {node.name: node for node in project.codebook.question().categories.values()}

    page.get_by_label("Name", exact=True).fill("Advert")
    click("Junk")
    page.get_by_label("Merged into").select_option("Advert")
    click("Ham")
    click("Retire (it is in use)")
    click("Unused")
    click("Delete")
    click("Add a label")
    page.keyboard.type("<b>Scam")
    page.get_by_label("Guidelines").fill("Be **quick**")
    page.locator("#guidelines-preview strong").wait_for()
    page.reload()
    page.locator("#form-preview .pick", has_text="<b>Scam").wait_for()
    assert serious_violations(page) == []
    click("Review and publish")
    nodes = publish()
    assert [*nodes] == ["Advert", "Junk", "Ham", "<b>Scam"]
    assert (nodes["Junk"].merged_into, nodes["Ham"].retired, nodes["<b>Scam"].id) == (1, True, 5)
    assert to_spec(project.codebook)["differences"] == [["Advert", "Ham", 0.5]]

    page.goto("/projects/study/codebook/versions/1/")
    with page.expect_download() as download:
        page.get_by_role("link", name="Save as a spreadsheet").click()
    download.value.save_as(tmp_path / "first.xlsx")
    page.goto("/projects/study/codebook/edit/")
    page.set_input_files("#file", tmp_path / "first.xlsx")
    nodes = publish()
    assert [*nodes] == ["Spam", "Junk", "Ham", "Unused"]
    assert (nodes["Junk"].merged_into, nodes["Ham"].retired) == (None, False)


def test_one_question_grows_into_a_study_in_the_browser(page_for):
    project = make_project(codebook=from_spec({"labels": ["Yes", "Nope"]}), items=1)
    admin = make_member(project, "boss", "admin")
    item = answer(admin, project.items.get(), "Yes")
    page = page_for(admin)
    page.goto("/projects/study/codebook/edit/")
    preview = page.locator("#form-preview")

    def add(name, kind):
        press(page, "Add a question")
        page.keyboard.type(name)
        page.get_by_label("An answer is").select_option(kind)

    add("tone", "One point on an ordinal scale, lowest first")
    page.get_by_label("“Cannot tell” is an answer too").check()
    press(page, "Add a condition")
    expect(page.get_by_role("button", name="Ask earlier")).to_be_disabled()
    add("note", "Free text")
    add("sources", "A number")
    page.get_by_label("Least").fill("0")
    press(page, "Ask earlier")
    press(page, "Copy")
    press(page, "Review and publish")
    expect(page.get_by_role("alert")).to_contain_text("Give this question a name")
    press(page, "Remove the question")

    # The condition follows both new names.
    press(page, "label")
    page.get_by_label("Name of the question").fill("relevant")
    page.get_by_label("Prompt").fill("Is it about <b>climate?")
    page.get_by_label("Name", exact=True).fill("It is")
    page.get_by_label("Code", exact=True).fill("7")
    expect(page.get_by_role("button", name="Retire the question")).to_be_disabled()
    page.reload()
    expect(preview).to_contain_text("Is it about <b>climate?")
    expect(preview.get_by_role("button", name="5")).to_be_hidden()
    preview.focus()
    page.keyboard.press("1")
    expect(preview.get_by_role("button", name="5")).to_be_visible()
    page.locator("#question-list button", has_text="tone").click()
    assert serious_violations(page) == []
    press(page, "Review and publish")
    expect(page.get_by_role("dialog")).to_contain_text("New question “tone”")
    press(page, "Publish")
    page.wait_for_url("**/versions/")

    project.refresh_from_db()
    relevant, tone, sources, note = project.codebook.questions
    assert [one.id for one in project.codebook.questions] == [1, 2, 3, 4]
    assert (relevant.name, relevant.find("7").name) == ("relevant", "It is")
    assert project.codebook.condition_in_words(tone) == "relevant is It is"
    assert (tone.scale, len(tone.labels), tone.cannot_tell) == ("ordinal", 5, True)
    assert (sources.kind, sources.min, note.kind, note.required) == ("number", 0, "text", False)
    assert gold_of(item, "relevant") == ["It is"]

    page.goto("/projects/study/codebook/edit/")
    expect(page.get_by_role("button", name="Review and publish")).to_be_disabled()
    press(page, "note")
    press(page, "Retire the question")
    press(page, "Review and publish")
    expect(page.locator("#dialog-changes li")).to_have_text(["The question “note” is retired"])
    press(page, "Publish")
    page.wait_for_url("**/versions/")


@pytest.mark.django_db
def test_the_pages_of_a_codebook_with_several_questions():
    project = make_project(codebook=CLIMATE, items=1)
    admin = make_member(project, "boss", "admin")
    answer(admin, project.items.get(), relevant=["Yes"], frames=[], tone=["2"], sources=3)
    client, pages = signed_in(admin), "/projects/study/codebook/"
    read = client.get(pages).text
    assert "Asked only if <bdi>relevant is Yes</bdi>" in read
    assert "An answer is a number from 0." in read

    rounds = f"{pages}rounds/"
    assert "Choose a question" in client.get(rounds).text
    assert "No item has this label" in client.get(rounds, {"question": "tone", "label": "5"}).text
    assert "<b>1 item has</b>" in client.get(rounds, {"question": "sources"}).text
    assert client.post(rounds, {"question": "sources"}).url == rounds
    assert project.rounds.get().name == "sources again"
    assert "No item is under" in client.post(rounds, {"question": "sources"}).text
    refused = api_client(admin).post(f"{API}rounds/", {"label": "Yes"})
    assert refused.json()["message"].startswith("Name one of the questions")


def test_a_sheet_of_questions_replaces_a_draft_from_before_an_upgrade(page_for):
    project = make_project(codebook=from_spec({"labels": ["Yes", "No"]}), items=1)
    admin = make_member(project, "boss", "admin")
    item = answer(admin, project.items.get(), "No")
    page = page_for(admin)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/projects/study/codebook/edit/")
    kept = {"spec": to_spec(project.codebook) | {"guidelines": "Kept"}, "pairs": [], "basedOn": 1}
    store = "([key, kept]) => localStorage.setItem(key, JSON.stringify(kept))"
    page.evaluate(store, [admin.storage_key("codebook-draft"), kept])
    page.reload()
    expect(page.get_by_label("Guidelines")).to_have_value("Kept")

    rows = "".join(f"v{number},yes/no,about = No\n" for number in range(99))
    sheet = f"variable,kind,condition\nabout,yes/no,\n{rows}".encode()
    page.set_input_files("#file", {"name": "book.csv", "mimeType": "text/csv", "buffer": sheet})
    press(page, "Keep editing")
    expect(page.get_by_role("button", name="Add a question")).to_be_disabled()
    press(page, "Review and publish")
    page.get_by_role("dialog").wait_for()
    # Another admin publishes meanwhile.
    publish_version(project, from_spec({"labels": ["Yes", "No", "Maybe"]}), by=None)
    press(page, "Publish")
    expect(page.locator("#dialog-warning")).to_contain_text("Version 2 was published while")
    press(page, "Keep editing")
    press(page, "Review and publish")
    expect(page.get_by_role("dialog")).to_contain_text("Removed “Maybe”")
    press(page, "Publish")
    page.wait_for_url("**/versions/")
    project.refresh_from_db()
    assert project.codebook.condition_in_words(project.codebook.questions[99]) == "about is No"
    assert gold_of(item, "about") == ["No"]
