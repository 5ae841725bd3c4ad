"""Driving the text in which passages are marked."""

_MIDDLES = """([quote]) => {
    const lines = [...document.querySelectorAll(".passage-words")];
    const line = lines.find((one) => one.textContent.includes(quote));
    const middleOf = (at) => {
        const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
        while (walker.nextNode().length <= at) at -= walker.currentNode.length;
        const range = new Range();
        range.setStart(walker.currentNode, at);
        range.setEnd(walker.currentNode, at + 1);
        const box = range.getBoundingClientRect();
        return [box.left + box.width / 2, box.top + box.height / 2].map(Math.round);
    };
    const start = line.textContent.indexOf(quote);
    return [middleOf(start), middleOf(start + quote.length - 1)];
}"""


def ends_of(page, quote):
    """Return the points in the window of the quote's first and last character."""
    return page.evaluate(_MIDDLES, [quote])


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def drag_over(page, quote):
    drag(page, *ends_of(page, quote))


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def tags(page):
    """Return the tags under the text, in its order."""
    return page.evaluate(
        """() => [...document.querySelectorAll(".passage[data-tag]")]
            .sort((a, b) => a.style.zIndex - b.style.zIndex)
            .map((one) => one.dataset.tag)"""
    )


def quotes(text, passages):
    return [(text[one["start"] : one["end"]], one["label"]) for one in passages]
