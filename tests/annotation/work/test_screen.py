from dataclasses import replace

import pytest
from playwright.sync_api import expect

from annotation.codebook import question_spec
from annotation.editor.versions import publish
from annotation.items.additions import NewItem
from annotation.models import Revision
from annotation.onboarding import setup
from annotation.rounds.recoding import code_again
from tests.annotation.work.gold import decide, suggest
from tests.annotation.work.screen import all_saved, in_chromium, open_screen, press, stored, text_on
from tests.browser import PHONE, serious_violations
from tests.factories import answer, make_member, make_project

pytestmark = in_chromium


def sentences(count):
    return [NewItem(str(n), f"Sentence {n}.", document="Speech") for n in range(count)]


@pytest.mark.also_on_postgresql
def test_values_none_and_skip_are_three_states_and_enter_alone_sends_nothing(start):
    ann, page = start(make_project(items=4))
    two = press(page, "1", "0", "5", "5", "Enter", "Enter")
    expect(page.locator("#message")).to_contain_text("Choose a label")
    none = press(page, "x")
    skipped = press(page, "ArrowRight")
    cleared = press(page, "2", "x")
    assert text_on(page) == cleared
    press(page, "n", "a", "t", "Enter", "Enter")
    expect(page.locator("#nothing-title")).to_have_text("Nothing left for you")
    assert stored(ann) == {
        two: ["Effectiveness", "Wealth"],
        none: [],
        skipped: None,
        cleared: ["Nature"],
    }
    expect(page.locator("#progress")).to_have_text("3 answered · 0 open to you")


def test_each_of_the_81_labels_takes_at_most_four_keys_as_shown(start):
    project = make_project(codebook="headlines", items=81)
    ann, page = start(project)
    expected = {}
    for label in project.codebook.question().labels:
        expected[text_on(page)] = [label.name]
        # They are read for each item, since an answer could change what the next one shows.
        keys = page.evaluate(
            """([factor, category, valence]) => {
                const key = (scope, name) => [...document.querySelectorAll(scope)]
                    .find((one) => one.children[1].textContent === name)?.firstChild.textContent;
                return [key(".head", factor), key(".picker-group div .pick", category),
                        key(".picker-valences .pick", valence)].join("");
            }""",
            [label.factor, label.node.name, label.valence],
        )
        assert len(keys) <= 3
        page.keyboard.type(f"{keys}\n")
    all_saved(page)
    assert stored(ann) == expected


def test_a_category_is_not_sent_without_its_valence_and_search_finds_labels(start):
    ann, page = start(make_project(codebook="headlines"))
    first = press(page, "4", "2", "Enter")
    expect(page.locator("#message")).to_have_text("Choose a valence for Cyber Issues.")
    press(page, "1", "Backspace", "3", "Enter")
    second = press(page, *"tax", "Enter", "2", "Enter")
    third = press(page, "/", *"lab pos", "Enter", "Enter")
    all_saved(page)
    assert stored(ann) == {
        first: ["Cyber Issues - Negative"],
        second: ["Taxes - Neutral"],
        third: ["Labor - Positive"],
    }


def test_a_long_flat_codebook_takes_key_sequences(start):
    ann, page = start(
        make_project(codebook=question_spec.from_names(f"L{n:03}" for n in range(150)))
    )
    label = page.locator(".pick", has_text="L123")
    text = press(page, *label.locator("kbd").inner_text(), "Enter")
    all_saved(page)
    assert stored(ann) == {text: ["L123"]}


def test_a_suggestion_is_highlighted_but_not_preselected_and_shows_its_examples(start):
    project = make_project(blind_share=0)
    example = project.items.first()
    suggest(project, "Power", examples=decide(project, [example], "Wealth"))
    ann, page = start(project)
    expect(page.locator(".pick.offered")).to_contain_text("Power")
    assert page.locator("[aria-pressed=true]").count() == 0
    first = press(page, "Enter", ",")
    expect(page.get_by_role("dialog")).to_contain_text(f"{example.text}Wealth")
    press(page, "Escape", "Space")
    second = press(page, "Shift+Space", "7", "Enter")
    all_saved(page)
    assert stored(ann) == {first: ["Power"], second: ["Nature", "Power"]}


def test_accepting_a_suggestion_that_backed_off_only_narrows_the_picker(start):
    project = make_project(codebook="headlines", blind_share=0)
    left = [
        label.id
        for label in project.codebook.question().labels
        if (label.factor, label.valence) == ("Operations", "Negative")
    ]
    suggest(project, partial={"name": "Operations - Negative", "labels": left})
    ann, page = start(project)
    text = press(page, "Space", "Enter")
    assert text_on(page) == text
    press(page, "4", "Enter")
    all_saved(page)
    assert stored(ann) == {text: ["Labor - Negative"]}


def test_the_document_follows_the_sentence_and_shows_ones_own_labels(start):
    _, page = start(make_project(items=sentences(120), blind_share=0))
    expect(page.locator(".sentence")).to_have_count(50)
    for _ in range(32):
        press(page, "9", "Enter")
    all_saved(page)
    for _ in range(2):
        expect(page.locator(".sentence", has_text="Sentence 31.")).to_contain_text("Power")
        expect(page.locator(".sentence[aria-current]")).to_have_text("Sentence 32.")
        expect(page.locator(".sentence[aria-current]")).to_be_in_viewport(ratio=1)
        page.reload()
    page.get_by_role("button", name="Show later sentences").click()
    expect(page.locator(".sentence")).to_have_count(120)


def test_items_to_code_again_say_so_and_show_no_earlier_answer(page_for):
    project = make_project(items=sentences(12))
    ann = make_member(project, "ann")
    for item in project.items:
        answer(ann, item, "Nature" if item.position == 0 else "Power")
    code_again(project, label="Power", name="", by=None)
    page = open_screen(page_for(ann))
    expect(page.locator(".item-head")).to_contain_text("Coding again")
    expect(page.locator(".sentence")).to_have_count(12)
    assert page.locator(".sentence .badge").all_inner_texts() == ["Nature"]


def test_the_sentence_stays_in_sight_when_the_window_changes_size(start):
    words = "These words take more lines in a narrow window. " * 3
    items = [NewItem(str(n), f"{words}{n}.", document="Speech") for n in range(12)]
    _, page = start(make_project(items=items))
    for _ in range(10):
        press(page, "9", "Enter")
    expect(page.locator(".sentence")).to_have_count(12)
    expect(page.locator(".sentence[aria-current]:visible")).to_contain_text("10.")
    page.set_viewport_size(PHONE)
    expect(page.locator(".sentence[aria-current]")).to_be_in_viewport(ratio=0.9)


def test_text_stays_text_and_the_target_is_marked(start):
    text = "<script>alert(1)</script> مرحبا 😀 A.B (C) beats AxB (C)"
    _, page = start(make_project(codebook="headlines", items=[NewItem("1", text, "a.b (c)")]))
    assert text_on(page) == text
    expect(page.locator(".sentence mark")).to_have_text("A.B (C)")


def test_going_back_revises_an_answer_even_after_a_reload(start):
    ann, page = start(make_project())
    first = press(page, "9", "Enter")
    second = press(page, "ArrowLeft")
    expect(page.locator("[aria-pressed=true]")).to_contain_text("Power")
    press(page, "9", "0", "Enter")
    assert text_on(page) == second
    all_saved(page)

    press(open_screen(page), "ArrowLeft")
    expect(page.locator("#message")).to_have_text("You answered: Wealth")
    press(page, "Escape", "9", "Enter")
    all_saved(page)
    assert (stored(ann), Revision.objects.count()) == ({first: ["Power"]}, 3)


def test_a_flag_and_a_change_from_the_page_of_ones_answers(start):
    project = make_project()
    ann, page = start(project)
    text = press(page, "3", "!", *"1 x?", "Enter")
    expect(page.locator("#message")).to_have_text("Flagged for the curators.")
    assert press(page, "Enter") == text
    all_saved(page)
    assert project.items.get(flagged=True).text == text
    page.get_by_role("link", name="My answers", exact=True).click()
    expect(page.locator(".own-answers")).to_contain_text("Flagged 1 x?")
    assert serious_violations(page) == []
    page.goto(f"{page.url}?show=flagged")
    page.get_by_role("link", name="Change").click()
    expect(page.locator("#message")).to_have_text("You answered: Importance")
    press(page, "7", "Enter")
    expect(page.locator(".own-answers")).to_contain_text("Importance Nature")
    expect(page.get_by_label("Show")).to_have_value("flagged")
    assert stored(ann) == {text: ["Importance", "Nature"]}


def test_a_new_codebook_version_is_shown_before_work_goes_on(start):
    project = make_project()
    ann, page = start(project)
    publish(project, replace(project.codebook, guidelines="Read with care."), by=None)
    text = press(page, "1", "Enter")
    page.wait_for_url("**/changes/")
    assert stored(ann) == {text: ["Effectiveness"]}
    assert Revision.objects.get().version == 1


def test_training_gives_feedback_and_then_work_starts(page_for):
    project = make_project(blind_share=0)
    decide(project, project.items[:2], "Power")
    setup.add_training_items(make_member(project, "boss", "admin"), count=2)
    page = page_for(make_member(project, "ann"))
    page.clock.install()
    open_screen(page)
    for key, verdict in (("1", "Gold is Power."), ("9", "Right. Training is over: 1 of 2 right")):
        text = press(page, key, "Enter")
        expect(page.locator("#message")).to_contain_text(verdict)
        assert text_on(page) == text
        page.clock.fast_forward(300)
        press(page, "Enter")
    expect(page.locator("#progress")).to_have_text("0 answered · 8 open to you")


def test_an_admin_who_only_looks_is_given_nothing(page_for):
    boss = make_member(make_project(), "boss", "admin")
    page = page_for(boss)
    page.goto("/projects/study/annotate/", wait_until="networkidle")
    assert not boss.assignments.exists()
    page.get_by_role("button", name="Start annotating").press("Enter")
    assert text_on(page).startswith("This is sentence")


def test_a_phone_answers_by_touch(start):
    ann, page = start(make_project(codebook="headlines"), viewport=PHONE, has_touch=True)
    text = text_on(page)
    for name in ("Management", "Misconduct", "Negative", "Submit"):
        page.locator("button:visible", has_text=name).last.tap()
    all_saved(page)
    assert stored(ann) == {text: ["Misconduct - Negative"]}
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


@pytest.mark.parametrize(("codebook", "scheme"), [("values", "light"), ("headlines", "dark")])
def test_the_screen_fits_a_laptop_is_small_and_passes_axe(start, codebook, scheme):
    project = make_project(codebook=codebook, items=sentences(60), blind_share=0)
    suggest(project, project.codebook.question().labels[0].name)
    # What a browser's own bars leave of 1366×768. A page with options has no files cached.
    _, page = start(project, color_scheme=scheme, viewport={"width": 1366, "height": 650})
    press(page, "2", "1", "1")
    for control in page.locator(".pick, #submit, .sentence[aria-current]").all():
        expect(control).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollHeight") == 650
    weight = page.evaluate(
        """performance.getEntriesByType("resource").filter((one) => /\\.(js|css)$/.test(one.name))
            .reduce((sum, one) => sum + one.decodedBodySize, 0)"""
    )
    assert 0 < weight < 150_000
    assert serious_violations(page) == []
    for key, content in (
        ("?", "Skip"),
        (".", project.codebook.question().labels[0].node.examples[0]),
    ):
        press(page, key)
        expect(page.get_by_role("dialog")).to_contain_text(content)
        assert serious_violations(page) == []
        press(page, "Escape")


@pytest.mark.parametrize(
    ("key", "closing"),
    [
        ("!", "dialog.querySelector('form').requestSubmit()"),
        ("!", "dialog.requestClose()"),
        ("!", "dialog.click()"),
        ("?", "dialog.querySelector('button').focus(); document.activeElement.click()"),
    ],
    ids=["submitted", "escaped", "clicked outside", "by its button"],
)
def test_a_key_pressed_as_a_dialog_closes_reaches_the_screen(start, key, closing):
    """A closed dialog keeps the focus until the next frame, and a quick key comes before that."""
    ann, page = start(make_project())
    text = press(page, "9", key)
    page.evaluate(
        f"""() => {{
            const dialog = document.querySelector("dialog");
            {closing};
            const enter = new KeyboardEvent("keydown", {{ key: "Enter", bubbles: true }});
            document.activeElement.dispatchEvent(enter);
        }}"""
    )
    all_saved(page)
    assert stored(ann) == {text: ["Power"]}
