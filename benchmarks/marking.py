"""What it costs Chromium to redraw a text of 5,000 words with 300 passages.

python -m benchmarks.marking [--repeats N]

Each figure is the processor time of the page's main thread, from the action until it is painted.
"""

import argparse
import os
import random
import statistics
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks import timing

WORDS, PASSAGES = 5_000, 300
LABELS = ["Claim", "Source", "Cost", "Place", "Hedge"]
_VOCABULARY = "the committee heard that a new rule would cost small firms more than it saves"
_PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_RESIZE = """() => {
    const { style } = document.querySelector(".marked-text");
    style.marginRight = style.marginRight ? "" : "40px";
}"""
# Each round of these leaves the passages as they were.
KEYS = {
    "a key that does nothing": "F9",
    "move the cursor": "ArrowRight",
    "mark a passage": "5",
    "move its end": "Shift+ArrowRight",
    "remove it": "Backspace",
    "scroll by a screen": "PageDown",
    "scroll back": "PageUp",
}


def made_up_answer(paragraph: int) -> tuple[str, list[dict[str, Any]]]:
    """Return a text with this many words to a paragraph, and passages of which many overlap."""
    draw = random.Random(1)
    text, starts = "", []
    for number, word in enumerate(draw.choices(_VOCABULARY.split(), k=WORDS), 1):
        starts.append(len(text))
        text += word + (" " if number % paragraph else "\n\n")
    firsts = draw.sample(range(WORDS - 13), PASSAGES)
    return text, [
        {"start": starts[n], "end": starts[n + draw.randint(1, 12)], "label": LABELS[n % 4]}
        for n in firsts
    ]


def _made_up_projects() -> tuple[str, dict[str, str]]:
    """Return the annotator's session key, and the page that shows each kind of text."""
    from tests.factories import answer, make_member, make_project, signed_in

    codebook = {"questions": [{"name": "evidence", "kind": "passages", "labels": LABELS}]}
    pages = {}
    for name, paragraph in (("50 paragraphs", 100), ("one paragraph", WORDS)):
        text, passages = made_up_answer(paragraph)
        project = make_project(f"marks-{paragraph}", codebook=codebook, items=[text])
        member = make_member(project, "simulated")
        with timing.stopwatch() as cost:
            answer(member, project.items.get(), evidence=passages)
        print(f"{name:14} {'save on the server':24} {cost.cpu * 1000:5.1f} ms")
        pages[name] = f"/projects/{project.slug}/my-answers/{member.assignments.get().pk}/"
    return str(signed_in(member).session.session_key), pages


def measure(page: Page, repeats: int) -> dict[str, list[float]]:
    """Return the milliseconds that each kind of action took, each time."""
    page.locator(".passage-list li").nth(PASSAGES - 1).wait_for(state="attached")
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        page.evaluate(_PAINTED)
        metrics = session.send("Performance.getMetrics")["metrics"]
        return float(next(one["value"] for one in metrics if one["name"] == "TaskDuration")) * 1000

    def cost(act: Callable[[str], object], argument: str) -> float:
        before = busy()
        act(argument)
        return busy() - before

    times: dict[str, list[float]] = {name: [] for name in (*KEYS, "wrap all lines anew")}
    for _ in range(repeats):
        for name, key in KEYS.items():
            times[name].append(cost(page.keyboard.press, key))
        times["wrap all lines anew"].append(cost(page.evaluate, _RESIZE))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=8)
    repeats = parser.parse_args().repeats
    os.environ.pop("DATABASE_URL", None)
    with timing.installation() as home:
        from tests.browser import LAPTOP
        from tests.chromium import QUIET, find_chromium
        from tests.installation import Installation

        (session, pages), installation = _made_up_projects(), Installation(home)
        with ExitStack() as stack:
            stack.callback(installation.stop)
            url = installation.serve().url
            chromium = stack.enter_context(sync_playwright()).chromium
            path = find_chromium()
            browser = chromium.launch(executable_path=path, args=QUIET)
            page = browser.new_page(viewport=LAPTOP)  # type: ignore[arg-type]
            page.context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
            for name, address in pages.items():
                page.goto(url + address)
                for action, times in measure(page, repeats).items():
                    median, worst = statistics.median(times), max(times)
                    print(f"{name:14} {action:24} {median:5.1f} ms, worst {worst:5.1f} ms")


if __name__ == "__main__":
    main()
