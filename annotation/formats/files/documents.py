"""Text, Markdown, Word and PDF files, as one row per sentence."""

import io
import logging
import re
from collections import Counter
from html.parser import HTMLParser
from unicodedata import normalize

import numpy as np

from annotation.errors import InputError
from annotation.formats import limits
from annotation.formats.column import Column
from annotation.formats.files.sentences import paragraphs, sentences
from annotation.formats.isolation import isolated
from annotation.formats.options import ReadOptions
from annotation.formats.rows import Rows
from annotation.formats.source import Source, unpacked_size

SUFFIXES = (".txt", ".text", ".md", ".markdown", ".docx", ".pdf")
LAYOUT = "a document"
SPLITS = ("sentences", "paragraphs", "lines")
_SMALL_WORD_FILE = 2 * limits.MEGABYTE
_BLOCKS = {"p", "li", "td", "th", "pre", "div", "br", "h1", "h2", "h3", "h4", "h5", "h6"}

# pypdf's warnings quote the file's contents.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def read_document(source: Source, options: ReadOptions) -> Rows:
    split = options.split or "sentences"
    if split not in SPLITS:
        raise InputError(f"--split must be one of: {', '.join(SPLITS)}.", field="split")
    notices: list[str] = []
    if source.suffix == ".docx":
        blocks = _html_blocks(_word_html(source))
    else:
        if source.suffix == ".pdf":
            text, notices = isolated(source.name, len(source.data), _pdf_text, source)
        else:
            text = source.text(options.encoding, notices)
        if split == "lines":
            blocks = [line.strip() for line in text.splitlines() if line.strip()]
        elif source.suffix in (".md", ".markdown"):
            blocks = _html_blocks(_markdown_html(text))
        else:
            blocks = paragraphs(text)
    if split == "sentences":
        blocks = [sentence for block in blocks for sentence in sentences(block)]
    rows = document_rows(source.name, blocks)
    rows.notices = notices
    return rows


def document_rows(file_name: str, texts: list[str]) -> Rows:
    """The items of `speech.txt` are `speech:1`, `speech:2`… in the document `speech`."""
    if not texts:
        raise InputError(f"{file_name} holds no text.")
    limits.check_limit(file_name, len(texts), limits.MAX_ROWS, "rows")
    longest = max(map(len, texts))
    limits.check_limit(f"{file_name}: a sentence", longest, limits.MAX_CELL, "characters")
    name = file_name.rpartition(".")[0] or file_name
    return Rows(
        name=file_name,
        lines=np.arange(1, len(texts) + 1),
        item=Column.of(f"{name}:{number}" for number in range(1, len(texts) + 1)),
        text=Column.of(texts),
        document=Column.repeat(name, len(texts)),
        layout=LAYOUT,
    )


def _markdown_html(text: str) -> str:
    from markdown_it import MarkdownIt

    without_front_matter = re.sub(r"\A---\r?\n(?:\w+:.*\n)(?:.*\n){0,50}?---\r?\n", "", text)
    return MarkdownIt("commonmark", {"html": False}).enable("table").render(without_front_matter)


def _word_html(source: Source) -> str:
    unpacked = unpacked_size(source.unzip(limits.MAX_WORD_BYTES))
    # An ordinary document cannot ask for much, and a zip may hold thousands of them.
    if unpacked < _SMALL_WORD_FILE:
        return _convert_word(source)
    return isolated(source.name, len(source.data), _convert_word, source)


def _convert_word(source: Source) -> str:
    import mammoth

    try:
        return mammoth.convert_to_html(io.BytesIO(source.data), convert_image=lambda _: []).value
    except Exception as error:  # mammoth has no error class of its own
        raise InputError(f"{source.name} is damaged, or is no Word file.") from error


class _BlockReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[list[str]] = [[]]
        self.in_note_link = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br":
            self.blocks[-1].append("\n")
        elif tag in _BLOCKS:
            self.blocks.append([])
        self.in_note_link |= (dict(attrs).get("href") or "").startswith(("#footnote", "#endnote"))

    def handle_endtag(self, tag: str) -> None:
        self.in_note_link &= tag != "a"

    def handle_data(self, data: str) -> None:
        if not self.in_note_link:
            self.blocks[-1].append(data.replace("\n", " "))


def _html_blocks(html: str) -> list[str]:
    reader = _BlockReader()
    reader.feed(html)
    reader.close()
    return [text for block in reader.blocks for text in paragraphs("".join(block))]


def _pdf_text(source: Source) -> tuple[str, list[str]]:
    """The text, and the notices about it."""
    import pypdf

    try:
        pages = pypdf.PdfReader(io.BytesIO(source.data)).pages
        limits.check_limit(source.name, len(pages), limits.MAX_PAGES, "pages")
        texts = [page.extract_text().replace("\0", "") for page in pages]
    except InputError:
        raise
    except Exception as error:  # a damaged PDF raises errors of any class
        raise InputError(f"{source.name} is damaged, has a password, or is no PDF.") from error
    without_text = sum(not text.strip() for text in texts)
    if without_text == len(texts):
        raise InputError(f"{source.name} holds no text; if it is a scan, run OCR on it first.")
    notices = []
    if without_text:
        notices.append(f"{source.name}: {without_text} of {len(texts)} pages hold no text.")
    text = "\n".join(_without_running_heads(texts))
    return re.sub("[ﬀ-ﬄ]", lambda ligature: normalize("NFKC", ligature[0]), text), notices


def _without_running_heads(texts: list[str]) -> list[str]:
    """Page numbers, and lines that top or tail most pages, would cut sentences in two."""
    pages = [[line for line in text.splitlines() if line.strip()] for text in texts]

    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line.strip())

    edges = Counter(edge for page in pages for edge in set(map(shape, page[:2] + page[-2:])))
    running = {"0"} | {edge for edge, n in edges.items() if n > max(2, len(pages) / 2)}
    return [
        line.encode(errors="replace").decode()
        for page in pages
        for number, line in enumerate(page)
        if 2 <= number < len(page) - 2 or shape(line) not in running
    ]
