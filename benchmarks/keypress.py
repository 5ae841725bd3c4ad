"""From the key that submits to the first animation frame with the next text, in Chromium.

python -m benchmarks.keypress [--presses N] [--latency MS]
"""

import argparse
import os
import statistics
from collections.abc import Sequence

from playwright.sync_api import Page, sync_playwright

from benchmarks import timing
from tests.chromium import QUIET, find_chromium

TEXT = ".sentence[aria-current] .item-text"
READING_MS, KILOBITS = 500, 400
KEYS = {
    "values": ("1", "3", "Enter"),
    "headlines": ("4", "2", "3", "Enter"),
    "articles": (*"1" * 23, "Enter"),
}
YES_OR_NO = {"questions": [{"name": f"q{n}", "labels": ["yes", "no"]} for n in range(23)]}

_WATCH = """(selector) => {
    const text = () => document.querySelector(selector)?.textContent;
    const before = text();
    window.nextText = new Promise((done) => addEventListener("keydown", ({ timeStamp }) => {
        const look = () => text() && text() !== before
            ? done(performance.now() - timeStamp) : requestAnimationFrame(look);
        requestAnimationFrame(look);
    }, { capture: true, once: true }));
}"""


def key_to_frame(page: Page, keys: Sequence[str], *, presses: int) -> list[float]:
    """Milliseconds for each of several answers. The last of `keys` submits."""
    page.locator(TEXT).wait_for()
    times = []
    for _ in range(presses):
        for key in keys[:-1]:
            page.keyboard.press(key)
        page.wait_for_timeout(READING_MS)
        page.evaluate(_WATCH, TEXT)
        page.keyboard.press(keys[-1])
        times.append(page.evaluate("window.nextText"))
    return times


def slow_down(page: Page, *, latency: float) -> None:
    """Emulate a slow link. Unlike `page.route`, this leaves the HTTP cache on."""
    rate = KILOBITS * 1000 / 8
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send(
        "Network.emulateNetworkConditions",
        {
            "offline": False,
            "latency": latency,
            "downloadThroughput": rate,
            "uploadThroughput": rate,
        },
    )


def _made_up_projects() -> str:
    """Make a project for each of `KEYS`, and return their annotator's session key."""
    from annotation.items.additions import NewItem
    from tests.factories import make_member, make_project, signed_in

    words = "the committee heard that a new rule would cost small firms more than it saves " * 2
    article, many = "\n\n".join([words * 2] * 10), range(10_000)
    corpora = {
        "values": [NewItem(str(n), f"{n}: {words}", document=str(n // 100)) for n in many],
        "headlines": [NewItem(str(n), f"{n}: {words}", target="small firms") for n in many],
        "articles": [NewItem(str(n), f"{n}: {article}") for n in range(1_000)],
    }
    for name, items in corpora.items():
        codebook = YES_OR_NO if name == "articles" else name
        member = make_member(make_project(name, codebook=codebook, items=items), "simulated")
    return str(signed_in(member).session.session_key)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presses", type=int, default=20)
    parser.add_argument("--latency", type=float, default=400, help="of the slow link, in ms")
    options = parser.parse_args()
    os.environ.pop("DATABASE_URL", None)
    with timing.installation() as home:
        from tests.installation import Installation

        session, installation = _made_up_projects(), Installation(home)
        try:
            _report(installation.serve().url, session, options.presses, options.latency)
        finally:
            installation.stop()


def _report(url: str, session: str, presses: int, latency: float) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        for name, keys in KEYS.items():
            for link in ("loopback", f"{latency:g} ms, {KILOBITS} kbit/s"):
                page = browser.new_page(viewport={"width": 1366, "height": 768})
                page.context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
                if link != "loopback":
                    slow_down(page, latency=latency)
                page.goto(f"{url}/projects/{name}/annotate/")
                times = key_to_frame(page, keys, presses=presses)
                page.locator("#save-state[data-state=saved]").wait_for()
                median, worst = statistics.median(times), max(times)
                print(f"{name:10} {link:20} median {median:5.1f} ms, worst {worst:5.1f} ms")
                page.close()


if __name__ == "__main__":
    main()
