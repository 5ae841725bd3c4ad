"""Marking and curating passages in Chromium."""

import pytest
from playwright.sync_api import expect

from annotation.editor.descriptions import mark_read
from annotation.items.additions import NewItem
from annotation.jobs.runner import catch_up
from annotation.models import Project
from tests.annotation.passages.screen import drag, drag_over, ends_of, keys, quotes, tags
from tests.annotation.passages.study import EVIDENCE, RELEVANT, make_study
from tests.annotation.work.screen import all_saved, in_chromium, open_screen, stored
from tests.browser import PHONE
from tests.factories import gold_of, make_member
from tests.transfer.refi.files import figures, holdings

STORY = (
    "👩‍👩‍👧 Dr Rene\u0301e Lee says the sea is rising fast. Nobody asked her.\r\n\r\n"
    "قال الوزير إن البحر يرتفع بسرعة\n"
    "科学家认为海平面正在上升。 Shell disagrees."
)
CLAIM, SOURCE, CRITIC = ["1"], ["2", "1"], ["2", "2"]
TAKE, DROP, JOIN = "zcv"


def mark_and_settle(page_for):
    """Have two people mark a text and a curator settle it. Return the project."""
    item = NewItem("story", STORY, target="Shell")
    project, ann, bob = make_study(EVIDENCE, items=[item])

    # Ann uses the mouse, and begins and ends in the middle of words.
    page = open_screen(page_for(ann))
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text("needs an answer")
    drag_over(page, "Dr Rene\u0301e Le")
    keys(page, *SOURCE)
    drag_over(page, "he sea is ris")
    keys(page, *CLAIM, ";")
    page.keyboard.type("How fast? 1 or 2")
    keys(page, "Enter", "Escape", *CLAIM)
    # With nothing in hand, that label now marks whatever the mouse selects.
    drag_over(page, "لبحر يرتف")
    drag_over(page, "海平面正在")
    keys(page, "Escape")
    page.mouse.click(*ends_of(page, "Shell")[0])
    keys(page, *CRITIC)
    handle = page.locator(".passage-handle.end").bounding_box()
    drag(page, (handle["x"] + 1, handle["y"] + handle["height"] / 2), ends_of(page, "disag")[1])
    page.reload()
    expect(page.locator(".passage-list li")).to_have_count(5)
    assert tags(page) == ["Source", "Claim ✎", "Claim", "Claim", "Critic"]
    page.keyboard.press("Enter")
    expect(page.locator("#nothing")).to_be_visible()
    all_saved(page)
    given = stored(ann)[STORY]["evidence"]
    assert quotes(STORY, given) == [
        ("Dr Rene\u0301e Lee", "Source"),
        ("the sea is rising", "Claim"),
        ("البحر يرتفع", "Claim"),
        ("海平面正在", "Claim"),
        ("Shell disagrees", "Critic"),
    ]
    assert given[1]["note"] == "How fast? 1 or 2"

    # Bob uses only the keyboard.
    page = open_screen(page_for(bob))
    right, further = "ArrowRight", "Shift+ArrowRight"
    keys(page, right, *CRITIC, right, further, further, *SOURCE)
    keys(page, right, right, right, "End", "Shift+ArrowLeft", *CLAIM)
    keys(page, right, *CLAIM, "Backspace", right, "Escape", "Control+z", "Control+Shift+z")
    keys(page, "Enter")
    expect(page.locator("#nothing")).to_be_visible()
    # He goes back, and gives his last passage a second label.
    keys(page, "<")
    expect(page.locator(".passage-list li")).to_have_count(3)
    keys(page, "Shift+p", "Shift+l", "]", "]", *CRITIC, "Enter")
    expect(page.locator("#nothing")).to_be_visible()
    all_saved(page)
    assert quotes(STORY, stored(bob)[STORY]["evidence"]) == [
        ("👩‍👩‍👧", "Critic"),
        ("Dr Rene\u0301e Lee", "Source"),
        ("sea is rising fast", "Claim"),
        ("rising fast", "Critic"),
    ]

    page = page_for(make_member(project, "cat", "curator"), color_scheme="dark")
    page.goto("/projects/study/gold/")
    tally = page.locator(".passage-review > p")
    expect(tally).to_have_text("1 in gold · 7 to settle")
    keys(page, "Enter")
    expect(page.locator("#hint")).to_contain_text("7 passages are still to be taken or dropped")
    keys(page, TAKE, "Backspace", DROP, JOIN, DROP, TAKE)
    keys(page, *SOURCE, f"Shift+{TAKE}")
    expect(tally).to_have_text("5 in gold · 0 to settle")
    keys(page, "Enter")
    expect(page.locator("#last")).to_contain_text("Source (2), Claim (2), Critic (1)")
    keys(page, "<")
    expect(tally).to_be_visible()
    expect(tally).to_have_text("5 in gold · 0 to settle")
    assert gold_of(project.items.get()) is None
    keys(page, "Shift+p", "Backspace", "Enter")
    expect(page.locator("#last")).to_contain_text("Source (2), Claim (2)")
    assert quotes(STORY, gold_of(project.items.get())) == [
        ("Dr Rene\u0301e Lee", "Source"),
        ("the sea is rising fast", "Claim"),
        ("البحر يرتفع", "Claim"),
        ("海平面正在", "Source"),
    ]
    return project


@in_chromium
@pytest.mark.usefixtures("files_read_in_process")
def test_a_text_is_marked_and_settled_and_comes_back_from_a_qdpx(page_for, tmp_path):
    project = mark_and_settle(page_for)
    admin = make_member(project, "ada", "admin")
    admin.user.is_superuser = True
    admin.user.save()
    page = page_for(admin)
    page.goto("/projects/study/export/")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download for NVivo").click()
    download.value.save_as(path := tmp_path / "again.qdpx")

    page.goto("/new-project/from-sheet/")
    page.locator("input[name=file]").set_input_files(path)
    page.get_by_role("button", name="Show the questions").click()
    page.get_by_role("button", name="Create the project").click()
    page.wait_for_url("**/projects/again/loads/*/")
    catch_up()
    expect(page.locator(".note.success")).to_contain_text("Loaded 1 item, 2 answers")
    again = Project.objects.get(slug="again")
    assert holdings(again) == holdings(project)
    assert len(holdings(again)["gold"]["story", "evidence"]) == 4
    assert figures(again) == figures(project)
    assert 0 < figures(again)["evidence"]["f1_exact"]["value"] < 1


@in_chromium
def test_a_question_from_the_editor_is_marked_by_a_finger_where_a_filter_leads_to_it(page_for):
    texts = ["Before it.", "นักวิทยาศาสตร์กล่าวว่าทะเลสูงขึ้น and so on", "After it."]
    items = [NewItem(str(n), text, document="d") for n, text in enumerate(texts)]
    project, _, _ = make_study(RELEVANT, items=items)
    page = page_for(make_member(project, "ada", "admin"))
    page.goto("/projects/study/codebook/edit/")
    page.locator("#add-question").click()
    page.keyboard.type("evidence")
    page.locator("#kind").select_option(label="Marked passages")
    page.locator("#overlap").uncheck()
    page.locator("#add-condition").click()
    expect(page.locator(".passage-sample")).to_contain_text("Try the labels")
    page.locator("#review").click()
    page.locator("#publish").click()
    page.wait_for_url("**/versions/")

    project.refresh_from_db()
    ann = make_member(project, "cy")
    mark_read(ann, project.version)
    page = open_screen(page_for(ann, viewport=PHONE, has_touch=True, is_mobile=True))
    words = page.locator(".passage-words")

    def tap(*names):
        for name in names:
            page.locator("#picker").get_by_role("button", name=name).first.tap()

    def tap_words(*quotes):
        for quote in quotes:
            page.touchscreen.tap(*ends_of(page, quote)[0])

    for _ in texts:
        text = words.inner_text()
        tap_words(text[1:])
        expect(page.locator(".passage")).to_have_count(0)
        tap("Yes")
        if text != texts[1]:
            tap("Nothing to mark")
        else:
            tap_words("ทะเล", "ขึ้น")
            tap("Claim")
            tap_words("กล่าว", "and")
            tap("Source")
            expect(page.locator(".passage-status")).to_contain_text("may not overlap")
        page.locator("#submit").tap()
        expect(page.locator(".passage-words:visible", has_text=text)).to_have_count(0)
    all_saved(page)
    found = {text: quotes(text, given["evidence"]) for text, given in stored(ann).items()}
    assert found == {texts[0]: [], texts[1]: [("ทะเลสูงขึ้น", "Claim")], texts[2]: []}
