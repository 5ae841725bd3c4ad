"""The annotator's screen with several questions."""

import json

import pytest
from playwright.sync_api import expect

from annotation.codebook import spec
from annotation.editor.versions import publish
from annotation.items.additions import NewItem
from annotation.onboarding import setup
from tests.annotation.work.gold import decide, suggest
from tests.annotation.work.screen import all_saved, in_chromium, open_screen, press, stored, text_on
from tests.browser import PHONE, serious_violations
from tests.factories import CLIMATE, answer, make_member, make_project

pytestmark = in_chromium
OFF_TOPIC = {"relevant": ["No"], "sources": 0}


def yes_or_no(count):
    return {"questions": [{"name": f"q{n}", "labels": ["yes", "no"]} for n in range(count)]}


def add_question(project, question):
    today = spec.to_spec(project.codebook)
    questions = [*spec.question_specs(project.codebook), question]
    publish(project, spec.from_spec({"name": today["name"], "questions": questions}), by=None)


def question(page, name):
    return page.locator(f"[data-question={name}]")


def is_at(page, name):
    expect(page.locator(".question.current")).to_have_attribute("data-question", name)


def test_each_kind_of_question_is_answered_by_keyboard(start):
    ann, page = start(make_project(codebook=CLIMATE, items=4))
    whole = press(page, "1", "1", "3", "Enter", "4", "2", ",", "5", "Enter")
    page.keyboard.type("Why? 1, 2!")
    press(page, "Shift+Enter", "x", "Enter")

    # What was picked under a filter goes when the filter changes.
    short = press(page, "1", "2", "ArrowUp", "2")
    expect(question(page, "tone")).to_contain_text("only if relevant is Yes")
    press(page, "0", "Enter", "Enter")

    unsure = press(page, "1", "x", "5", "Backspace")
    is_at(page, "tone")
    press(page, "c", "Minus", "1", "Enter")
    expect(page.locator("#message")).to_have_text("“sources”: Type a number (0 or more).")
    question(page, "sources").locator("input").fill("1,500")
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("Write 1500 or 1.500")
    assert serious_violations(page) == []
    question(page, "sources").locator("input").fill("7")
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Cannot tell")
    press(page, "Escape", "Enter", "Enter")
    all_saved(page)
    assert stored(ann) == {
        whole: {
            "relevant": ["Yes"],
            "frames": ["Conflict", "Morality"],
            "tone": ["4"],
            "sources": 2.5,
            "note": "Why? 1, 2!\nx",
        },
        short: OFF_TOPIC,
        unsure: {"relevant": ["Yes"], "frames": [], "tone": ["(cannot tell)"], "sources": 7},
    }


def test_23_questions_fit_a_laptop_and_take_a_key_each_and_a_gap_is_pointed_at(start):
    ann, page = start(make_project(codebook=yes_or_no(23), items=3))
    expect(question(page, "q22")).to_be_in_viewport(ratio=1)
    expect(question(page, "q0")).to_be_in_viewport(ratio=1)
    first = press(page, *"12" * 11, "1", "Enter")
    second = press(page, "2", "ArrowDown", *"2" * 10, "ArrowDown", *"2" * 10, "Enter")
    expect(page.locator("#message")).to_have_text("“q1” needs an answer. 1 more is marked.")
    assert serious_violations(page) == []
    press(page, "1", "1", "Enter")
    all_saved(page)
    assert stored(ann) == {
        first: {f"q{n}": ["no" if n % 2 else "yes"] for n in range(23)},
        second: {f"q{n}": ["yes" if n in (1, 12) else "no"] for n in range(23)},
    }


def test_a_finger_answers_a_tree_and_takes_back_an_optional_choice(start):
    tree = spec.question_specs(spec.builtin_codebook("headlines"))[0] | {"name": "event"}
    extra = [
        {"name": "mood", "labels": ["Calm", "Angry"], "required": False},
        {"name": "size", "kind": "number", "cannot_tell": True},
    ]
    project = make_project(codebook={"questions": [tree, *extra]}, items=3)
    ann, page = start(project, viewport=PHONE, has_touch=True, is_mobile=True)
    tapped = text_on(page)
    for name in ("Government", "Taxes", "Negative", "Calm", "Cannot tell", "Calm"):
        page.get_by_role("button", name=name).tap()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert serious_violations(page) == []
    page.locator("#submit").tap()
    typed = press(page, "/", "t", "a", "x", "Enter", "1", "2", "3", "Enter")
    all_saved(page)
    assert stored(ann) == {
        tapped: {"event": ["Taxes - Negative"], "size": "(cannot tell)"},
        typed: {"event": ["Taxes - Positive"], "mood": ["Angry"], "size": 3},
    }


def test_space_fills_what_is_unanswered_with_suggestions_and_never_submits(start):
    project = make_project(codebook=CLIMATE, items=2, blind_share=0)
    suggest(project, answers={"relevant": ["Yes"], "frames": ["Economy"], "tone": ["2"]})
    ann, page = start(project)
    expect(page.locator("#accept")).to_contain_text("Accept 3 suggestions")
    text = press(page, "1", "1", ",")
    expect(page.get_by_role("dialog")).to_contain_text("Suggested for frames")
    expect(page.get_by_role("dialog")).to_contain_text("There are none to show")
    press(page, "Escape", "Space", "Space")
    is_at(page, "sources")
    press(page, "3", "Enter", "Enter")
    all_saved(page)
    assert stored(ann) == {
        text: {"relevant": ["Yes"], "frames": ["Conflict"], "tone": ["2"], "sources": 3}
    }


def test_earlier_items_can_be_changed_and_a_half_filled_form_is_kept(start):
    items = [NewItem(str(n), f"Sentence {n}.", document="Speech") for n in range(4)]
    ann, page = start(make_project(codebook=CLIMATE, items=items, blind_share=0))
    first = press(page, "1", "2", "Enter", "3", "1", "Enter", "a", "Enter")
    expect(page.locator(".sentence .badge")).to_contain_text("frames: Economy · tone: 3")
    second = press(page, "1", "3")
    all_saved(page)
    page.reload()
    picked = page.locator(".pick[aria-pressed=true] > span")
    expect(picked).to_have_text(["Yes", "Morality"])
    expect(page.locator(".sentence .badge")).to_contain_text("note: a")

    press(page, "ArrowLeft")
    expect(picked).to_have_text(["Yes", "Economy", "3"])
    question(page, "note").locator("textarea").fill("")
    question(page, "relevant").get_by_role("button", name="No").click()
    press(page, "Enter")
    expect(picked).to_have_text(["Yes", "Morality"])
    press(page, "ArrowRight", "ArrowLeft")
    expect(picked).to_have_text(["Yes", "Morality"])
    all_saved(page)
    assert stored(ann) == {first: {"relevant": ["No"], "sources": 1}, second: None}

    page.goto("/projects/study/my-answers/")
    expect(page.locator(".named-answer")).to_have_text(["relevant No", "sources 1"])
    page.get_by_role("link", name="Change").click()
    question(page, "sources").locator("input").fill("4")
    page.keyboard.press("Enter")
    expect(page.locator(".named-answer")).to_have_text(["relevant No", "sources 4"])


def test_training_shows_gold_beside_the_questions_that_differ(page_for):
    project = make_project(codebook=CLIMATE, blind_share=0)
    decide(project, project.items[:1], relevant=["Yes"], frames=["Economy"], tone=["2"], sources=1)
    setup.add_training_items(make_member(project, "boss", "admin"), count=1)
    page = open_screen(page_for(make_member(project, "ann")))
    press(page, "1", "2", "Enter", "5", "3", "Enter", "Enter")
    expect(page.locator("#message")).to_contain_text("2 of 4 right. Gold differs on tone, sources.")
    expect(page.locator(".question-beside .badge")).to_have_text(["Gold: 2", "Gold: 1"])
    press(page, "1")
    expect(question(page, "tone").locator("[aria-pressed=true] > span")).to_have_text("5")
    assert serious_violations(page) == []


def test_a_question_added_meanwhile_is_asked_alone_of_items_that_are_done(start):
    project = make_project(codebook=CLIMATE, items=2, blind_share=0)
    ann, page = start(project)
    first = press(page, "2", "0", "Enter", "Enter")
    all_saved(page)
    add_question(project, {"name": "genre", "labels": ["News", "Opinion"]})
    second = press(page, "2", "0", "Enter", "Enter")
    page.wait_for_url("**/changes/")
    page.locator("main form button.primary").click()

    expect(page.locator("#progress")).to_have_text("2 answered · 2 open to you")
    is_at(page, "genre")
    expect(question(page, "relevant").locator(".question-summary")).to_have_text("No")
    assert serious_violations(page) == []
    with page.expect_request("**/answers/") as sent:
        news = press(page, "ArrowUp", "1", "Enter")
    assert sent.value.post_data_json["answers"] == {"genre": ["News"]}
    expect(page.locator("#progress")).to_have_text("2 answered · 1 open to you")
    opinion = press(page, "1", "Enter")
    expect(page.locator("#nothing-title")).to_have_text("Nothing left for you")
    page.keyboard.press("ArrowLeft")
    press(page, "2", "Enter")
    all_saved(page)
    assert {news, opinion} == {first, second}
    assert stored(ann) == {
        news: OFF_TOPIC | {"genre": ["News"]},
        opinion: OFF_TOPIC | {"genre": ["Opinion"]},
    }


@pytest.mark.parametrize("grown", [False, True])
def test_an_answer_left_in_the_browser_by_the_released_screen_is_sent(page_for, grown):
    project = make_project(items=3)
    ann, item = make_member(project, "ann"), project.items[0]
    answer(ann, item, "Power")
    id = ann.assignments.get(item=item).pk
    entry = {
        "path": "answers",
        "served": {"item": {"id": item.pk, "text": item.text}, "assignment": id},
        "body": {"labels": ["Wealth"], "item": item.pk, "assignment": id, "version": 1},
        "key": "left",
        "order": 2**50,
    }
    if grown:
        add_question(project, {"name": "genre", "labels": ["News", "Opinion"]})
        project.members.update(seen_version=2)
    page = page_for(ann)
    name = json.dumps(f"{ann.storage_key('outbox')}left")
    page.add_init_script(f"localStorage.setItem({name}, {json.dumps(json.dumps(entry))})")
    all_saved(open_screen(page))
    assert stored(ann) == {item.text: {"label": ["Wealth"]} if grown else ["Wealth"]}


def test_a_lone_question_shows_its_prompt_and_offers_cannot_tell(start):
    lone = {"prompt": "Is it news?", "labels": ["Yes", "No"], "cannot_tell": True}
    ann, page = start(make_project(codebook={"questions": [{"name": "news", **lone}]}, items=2))
    expect(page.locator(".question-prompt")).to_have_text("Is it news?")
    text = press(page, "1", "c", "Enter")
    all_saved(page)
    assert stored(ann) == {text: ["(cannot tell)"]}
