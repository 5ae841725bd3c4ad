"""Key-down to the first animation frame that shows the next text, the same way for every tool."""

import shutil
import statistics

from playwright.sync_api import sync_playwright

from benchmarks.rivals.tool import Tool

PRESSES = 20
# No other host is reached. Blocking by Playwright's routes would turn off the HTTP cache.
ONLY_LOOPBACK = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
]
# Keeps its state in sessionStorage, since a tool may load a whole page for each item.
WATCHER = """(selector) => {
  const text = () => {
    const shown = document.querySelector(selector);
    return shown?.checkVisibility() ? shown.textContent.trim() : "";
  };
  addEventListener("keydown", (event) => {
    if (!["Enter", "ArrowRight"].includes(event.key)) return;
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


def key_press_seconds(tool: Tool) -> float:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=ONLY_LOOPBACK
        )
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.add_init_script(f"({WATCHER})({tool.text_selector!r})")
        tool.open_screen(page)
        milliseconds = []
        for _ in range(PRESSES):
            page.wait_for_selector(tool.text_selector)
            page.wait_for_timeout(700)
            for key in tool.choose_keys:
                page.keyboard.press(key)
                page.wait_for_timeout(150)
            page.evaluate("sessionStorage.removeItem('took')")
            page.keyboard.press(tool.submit_key)
            page.wait_for_timeout(700)
            took = page.wait_for_function("() => sessionStorage.took").json_value()
            milliseconds.append(float(took))
        browser.close()
    return statistics.median(milliseconds) / 1000
