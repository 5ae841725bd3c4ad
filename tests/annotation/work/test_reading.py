"""Whole articles and their metadata on the annotator's screen."""

from playwright.sync_api import expect

from annotation.items.additions import NewItem
from annotation.models import Project
from tests.annotation.work.gold import suggest
from tests.annotation.work.screen import all_saved, in_chromium, press, stored
from tests.browser import PHONE, serious_violations
from tests.factories import CLIMATE, make_project

pytestmark = in_chromium
PARAGRAPH = "The council met on Tuesday to weigh its plan again. " * 6
METADATA = {
    "title": "<b>Sea wall</b>",
    "link": "https://example.org/wall",
    "trap": "javascript:alert(1)",
    "verdict": "hidden",
}


def with_articles(codebook):
    articles = [
        NewItem(str(n), "\n\n".join([PARAGRAPH] * 10 + [f"End {n}."]), metadata=METADATA)
        for n in range(2)
    ]
    project = make_project(codebook=codebook, items=articles, blind_share=0)
    Project.objects.update(shown_metadata=["title", "link", "trap"])
    return project


def test_space_scrolls_an_article_beside_the_labels_and_never_submits(start):
    project = with_articles("headlines")
    suggest(project, "Taxes - Negative")
    ann, page = start(project)
    paragraphs, more = page.locator(".paragraph"), page.get_by_role("button", name="More follows")
    expect(paragraphs).to_have_count(11)
    assert page.locator("#item").bounding_box()["height"] > 550
    expect(page.locator(".item-metadatum")).to_have_text(
        [f"{name} {METADATA[name]}" for name in ("title", "link", "trap")]
    )
    expect(page.locator(".item-head a")).to_have_attribute("href", METADATA["link"])
    expect(more).to_be_visible()
    assert serious_violations(page) == []

    press(page, *["Space"] * 6)
    expect(paragraphs.last).to_be_in_viewport(ratio=1)
    expect(more).to_be_hidden()
    press(page, "Shift+Space")
    expect(more).to_be_visible()
    assert stored(ann) == {}
    press(page, "=")
    all_saved(page)
    assert list(stored(ann).values()) == [["Taxes - Negative"]]
    expect(paragraphs.first).to_be_in_viewport(ratio=1)


def test_on_a_phone_the_article_comes_first_and_the_questions_after_it(start):
    ann, page = start(with_articles(CLIMATE), viewport=PHONE, has_touch=True, is_mobile=True)
    paragraphs = page.locator(".paragraph")
    expect(paragraphs.nth(1)).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("document.documentElement.scrollHeight") == PHONE["height"]
    assert serious_violations(page) == []
    page.get_by_role("button", name="More follows").tap()
    expect(paragraphs.first).not_to_be_in_viewport()
    page.locator("#submit").tap()
    expect(page.locator(".question.current")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="No", exact=True).tap()
    page.get_by_role("textbox", name="sources").fill("2")
    page.locator("#submit").tap()
    all_saved(page)
    assert list(stored(ann).values()) == [{"relevant": ["No"], "sources": 2}]
    expect(paragraphs.first).to_be_in_viewport(ratio=1)
