"""Load, annotate, adjudicate, measure, suggest and export, in Chromium against `serve`."""

import itertools
import re
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from tests.installation import eventually
from tests.journeys import people

# Of the first shift, a few items are answered by keyboard and the rest through the API.
ITEMS, FIRST_SHIFT, BY_KEYBOARD, LATER = 180, 60, 6, 15


class Scheme(NamedTuple):
    name: str
    # What the texts are about, with the keys and the label that go with it.
    topics: dict[str, tuple[str, str]]
    # What the second annotator presses where they differ.
    dissent: str


VALUES = Scheme(
    "values",
    {
        "profit and control of the market": ("9 0 Enter", "Power|Wealth"),
        "clean rivers and wild forests": ("7 Enter", "Nature"),
        "the time of the next meeting": ("x", "(none)"),
    },
    "2 Enter",
)
HEADLINES = Scheme(
    "headlines",
    {
        "loses customer data to hackers": ("4 2 3 Enter", "Cyber Issues - Negative"),
        "posts record quarterly profit": ("1 3 1 Enter", "Financials - Positive"),
        "to speak at a trade conference": ("7 1 Enter", "Conference"),
    },
    "7 6 Enter",
)


def files(scheme):
    topics = list(enumerate(itertools.islice(itertools.cycle(scheme.topics), ITEMS)))
    if scheme is HEADLINES:
        rows = "".join(f"Firm{n} {topic},Firm{n}\n" for n, topic in topics)
        contents = {"news.csv": f"headline,target\n{rows}"}
    else:
        sentences = [f"Speaker {n} talked about {topic}." for n, topic in topics]
        contents = {f"hearing{n}.txt": " ".join(sentences[10 * n : 10 * n + 10]) for n in range(18)}
    return [
        {"name": n, "mimeType": "text/plain", "buffer": c.encode()} for n, c in contents.items()
    ]


@pytest.mark.parametrize("scheme", [VALUES, HEADLINES], ids=lambda scheme: scheme.name)
def test_the_whole_loop(scheme, pages):
    def meant(text):
        return next(answer for topic, answer in scheme.topics.items() if topic in text)

    def labels_meant(text):
        return [label for label in meant(text)[1].split("|") if label != "(none)"]

    admin, first, second, curator = pages
    people.create_project(admin, scheme.name, scheme.name)
    assert f"{ITEMS} items" in people.upload(admin, files(scheme))
    people.invite(admin, first, f"{scheme.name}-a", "annotator")
    people.invite(admin, second, f"{scheme.name}-b", "annotator")
    people.invite(admin, curator, f"{scheme.name}-c", "curator")

    shift = people.annotate(first, BY_KEYBOARD, lambda text: meant(text)[0].split())
    contested = {text for text, _ in shift[:3]}
    again = people.annotate(
        second, BY_KEYBOARD, lambda t: (scheme.dissent if t in contested else meant(t)[0]).split()
    )
    for page, shown in ((first, shift), (second, again)):
        people.open_tab(page, "Guide")
        shown += people.answer_in_bulk(page, FIRST_SHIFT - BY_KEYBOARD, labels_meant)
    assert [text for text, _ in again] == [text for text, _ in shift]

    people.open_tab(curator, "Gold")
    for left in (3, 2, 1):
        expect(curator.locator("#left")).to_have_text(f"{left} left")
        keys = meant(curator.locator(people.CURRENT).inner_text())[0]
        for key in [*keys.removesuffix(" Enter").split(), "Enter"]:
            curator.keyboard.press(key)
    expect(curator.get_by_text("No disputes to decide")).to_be_visible()

    people.open_tab(curator, "Reliability")
    verdict = curator.get_by_label("Verdict").get_by_role("heading").first
    expect(verdict).to_have_text(re.compile(r"α [01]\.\d\d"))

    def trained_on_the_gold():
        versions = curator.request.get(f"/api/v1/projects/{scheme.name}/models/").json()
        jobs = admin.request.get(f"/api/v1/projects/{scheme.name}/jobs/").json()
        enough = any(version["example_count"] >= 50 for version in versions["results"])
        return enough and all(job["state"] == "done" for job in jobs["results"])

    eventually(trained_on_the_gold, seconds=180, pause=0.5)
    later = people.annotate(first, LATER, lambda text: meant(text)[0].split())

    answers = people.download(curator, "answers")
    assert len(answers) == 2 * FIRST_SHIFT + LATER
    blind = {row["text"] for row in answers if row["blind"] == "1"}
    assisted = {row["text"] for row in answers if row["assisted"] == "1"}
    assert blind
    assert not blind & assisted
    assert {text for text, suggested in later if suggested} & assisted
    assert not {text for text, suggested in [*shift, *again, *later] if suggested} & blind

    gold = people.download(curator, "gold")
    assert {row["text"]: row["label"] for row in gold} == {
        text: meant(text)[1] for text, _ in shift
    }
    predictions = people.download(curator, "predictions")
    assert len(predictions) == ITEMS
    assert sum(row["label"] == meant(row["text"])[1] for row in predictions) > 0.9 * ITEMS
