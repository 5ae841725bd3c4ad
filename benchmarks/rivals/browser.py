"""Key-down to the first animation frame that shows the next text, the same way for every tool."""

import statistics
from functools import partial

from playwright.sync_api import Page, sync_playwright

from benchmarks.rivals.tasks import OPENING, Answer, Passage
from benchmarks.rivals.tool import Tool
from tests.chromium import QUIET, find_chromium

# The pauses of a very quick annotator: before an answer, after each of its keys, and at its end.
READING_MS, KEY_MS, SETTLING_MS = 300, 60, 200
# Keeps its state in sessionStorage, since a tool may load a whole page for each item.
WATCHER = """(selector, opening) => {
  const text = () => {
    const shown = document.querySelector(selector);
    return shown?.checkVisibility() ? shown.textContent.trim().slice(0, opening) : "";
  };
  addEventListener("keydown", (event) => {
    if (!sessionStorage.armed || !["Enter", "ArrowRight"].includes(event.key)) return;
    sessionStorage.removeItem("armed");
    sessionStorage.pressed = performance.timeOrigin + event.timeStamp;
    sessionStorage.before = text();
  }, true);
  const watch = () => {
    if (sessionStorage.pressed && text() && text() !== sessionStorage.before) {
      sessionStorage.took = performance.timeOrigin + performance.now() - sessionStorage.pressed;
      sessionStorage.removeItem("pressed");
    }
    requestAnimationFrame(watch);
  };
  watch();
}"""
# Where on the screen a passage begins and ends, just inside its first and its last character.
ENDS = """(shown, [start, end]) => {
  const box = (offset) => {
    const nodes = document.createTreeWalker(shown, NodeFilter.SHOW_TEXT);
    offset += shown.textContent.search(/\\S/);
    while (offset >= nodes.nextNode().length) offset -= nodes.currentNode.length;
    const range = new Range();
    range.setStart(nodes.currentNode, offset);
    range.setEnd(nodes.currentNode, offset + 1);
    return range.getBoundingClientRect();
  };
  const [first, last] = [box(start), box(end - 1)];
  const middle = ({ top, height }) => top + height / 2;
  return [[first.left + 1, middle(first)], [last.right - 1, middle(last)]];
}"""


def key_press_seconds(tool: Tool, presses: int) -> float:
    url, cookies = f"http://127.0.0.1:{tool.port}", tool.sign_up("browser").cookies
    with sync_playwright() as playwright:
        # Blocking other hosts by Playwright's routes would turn off the HTTP cache.
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.context.add_cookies([{"name": n, "value": v, "url": url} for n, v in cookies.items()])
        page.add_init_script(f"({WATCHER})({tool.text_selector!r}, {OPENING})")
        page.goto(url + tool.screen)
        milliseconds = [_answer(page, tool) for _ in range(presses)]
        # Intercoder sends an answer after it has shown the next text.
        page.wait_for_timeout(1000)
        browser.close()
    return statistics.median(milliseconds) / 1000


def _answer(page: Page, tool: Tool) -> float:
    """Answer the item on the screen, and give the milliseconds of the key that submits."""
    page.wait_for_selector(tool.text_selector)
    page.wait_for_load_state()
    page.wait_for_timeout(READING_MS)
    text = (page.text_content(tool.text_selector) or "").strip()
    _enter(page, tool, tool.task.answer(text))
    page.wait_for_timeout(SETTLING_MS)
    page.evaluate("sessionStorage.removeItem('took'); sessionStorage.armed = 1")
    page.keyboard.press(tool.submit_key)
    # Asking the page meanwhile would take its time.
    page.wait_for_timeout(READING_MS)
    took = page.wait_for_function("() => sessionStorage.took", polling=100).json_value()
    tool.answered.append(text)
    return float(took)


def _enter(page: Page, tool: Tool, answer: Answer) -> None:
    name, given = next(iter(answer.items()))
    if isinstance(given[0], Passage):
        for passage in given:
            tool.mark(page, name, passage.label, partial(_select, page, tool, passage))
    else:
        for key in tool.keys_for(answer):
            page.keyboard.press(key)
            page.wait_for_timeout(KEY_MS)


def _select(page: Page, tool: Tool, passage: Passage) -> None:
    first, last = page.locator(tool.text_selector).evaluate(ENDS, [passage.start, passage.end])
    page.mouse.move(*first)
    page.mouse.down()
    page.mouse.move(*last, steps=2)
    page.mouse.up()
    page.wait_for_timeout(KEY_MS)
