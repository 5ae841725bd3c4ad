"""Looks at a page in both themes and sizes, and lays its four pictures out on a contact sheet."""

from html import escape

from axe_playwright_python.sync_playwright import Axe

from tests.browser import LAPTOP, PHONE

# Of a longer page, the light picture has the start and the dark one has the end.
TALLEST = 1650
SCALE, SHEET = 0.56, {"width": 2000, "height": 1950}
# Axe takes most of the time. These two give it each theme and each size.
CHECKED = {("laptop", "light"), ("phone", "dark")}
# The elements that stick out sideways, unless something around them scrolls.
OVERFLOW = """() => {
  const edge = document.documentElement.clientWidth;
  const isInside = (one) => one && (getComputedStyle(one).overflowX !== "visible" || isInside(one.parentElement));
  if (document.documentElement.scrollWidth <= edge) return null;
  return [...document.body.querySelectorAll("*")]
    .filter((one) => one.getBoundingClientRect().right > edge + 1 && !isInside(one.parentElement))
    .slice(0, 3).map((one) => one.cloneNode().outerHTML.slice(0, 80));
}"""  # noqa: E501


class Sheets:
    def __init__(self, folder, page):
        self.folder, self.page = folder, page
        self.axe, self.faults, self.rows = Axe(), [], []

    def look_at(self, page, title):
        heights, pictures = {}, []
        for size, viewport in (("laptop", LAPTOP), ("phone", PHONE)):
            page.set_viewport_size(viewport)
            page.evaluate("new Promise(requestAnimationFrame)")
            heights[size] = page.evaluate("document.documentElement.scrollHeight")
        shown = min(max(heights["laptop"], PHONE["height"], heights["phone"] // 2), TALLEST)
        for size, viewport in (("phone", PHONE), ("laptop", LAPTOP)):
            page.set_viewport_size(viewport)
            for theme in ("dark", "light"):
                page.emulate_media(color_scheme=theme)
                pictures.insert(0, f"{len(self.rows):03}-{size}-{theme}.png")
                top = max(heights[size] - shown, 0) if theme == "dark" else 0
                page.evaluate(f"scrollTo(0, {top}), new Promise(requestAnimationFrame)")
                clip = {"x": 0, "y": top, "width": viewport["width"], "height": shown}
                path = self.folder / pictures[0]
                page.screenshot(path=path, clip=clip, full_page=True, animations="disabled")
                if (size, theme) in CHECKED:
                    self.faults += [f"{title} ({size}): {fault}" for fault in self._faults(page)]
        self.rows.append((f"{len(self.rows)}. {title}", pictures, shown * SCALE + 30))

    def save(self):
        """Write the sheets, with as many pages on each as fit."""
        sheets = [[]]
        for row in self.rows:
            if sum(height for *_, height in [*sheets[-1], row]) > SHEET["height"]:
                sheets.append([])
            sheets[-1].append(row)
        self.page.set_viewport_size(SHEET | {"height": 100})
        for number, rows in enumerate(sheets):
            sheet = self.folder / f"sheet-{number:02}.html"
            style = f"body {{ margin: 0; background: #bbc }} img {{ zoom: {SCALE}; margin: 4px }}"
            style += " div { display: flex; align-items: start }"
            sheet.write_text(f"<style>{style}</style>{''.join(_row(*row[:2]) for row in rows)}")
            self.page.goto(sheet.as_uri())
            self.page.screenshot(path=sheet.with_suffix(".png"), full_page=True)

    def _faults(self, page):
        if (wide := page.evaluate(OVERFLOW)) is not None:
            yield f"too wide: {wide}"
        for found in self.axe.run(page).response["violations"]:
            nodes = [node["html"][:100] for node in found["nodes"][:3]]
            yield f"{found['id']}, {found['impact']}: {nodes}"


def _row(title, pictures):
    return f"<b>{escape(title)}</b><div>{''.join(f'<img src={one}>' for one in pictures)}</div>"
