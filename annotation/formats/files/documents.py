"""Text, Markdown, Word, PDF and subtitle files, as one row per sentence."""

import io
import itertools
import logging
import re
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser
from unicodedata import normalize

import numpy as np

from annotation.errors import InputError
from annotation.formats import limits
from annotation.formats.files import news
from annotation.formats.files.column import Column, Ints
from annotation.formats.files.isolation import isolated
from annotation.formats.files.languages import language_of
from annotation.formats.files.sentences import paragraphs, sentences
from annotation.formats.files.source import Source, unpacked_size
from annotation.formats.files.transcripts import (
    SUBTITLE_SUFFIXES,
    Turn,
    subtitle_turns,
    transcript_turns,
)
from annotation.formats.headers import listing
from annotation.formats.options import ReadOptions
from annotation.formats.plain.rows import Rows

SUFFIXES = (".txt", ".text", ".md", ".markdown", ".docx", ".pdf", *SUBTITLE_SUFFIXES)
# The metadata that holds the turn of a speaker who is only context.
IN_REPLY_TO = "in reply to"
LAYOUT, ARTICLES = "a document", "news articles"
SPLITS = ("sentences", "paragraphs", "lines", "none")
_SUBTITLES = re.compile(r"\s*(?:WEBVTT|\d+\n\d+:\d\d:\d\d[,.]\d+ --> )")
_LONGEST_PROMPT = 1_000
_SMALL_WORD_FILE, _FEW_NOTES = 2 * limits.MEGABYTE, 10**10
_FEW_CELLS = 100_000
_BLOCKS = {"p", "li", "td", "th", "pre", "div", "br", "h1", "h2", "h3", "h4", "h5", "h6"}

# pypdf's warnings quote the file's contents.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def read_document(source: Source, options: ReadOptions) -> Rows:
    split = options.split or "sentences"
    if split not in SPLITS:
        raise InputError(f"--split must be one of: {', '.join(SPLITS)}.", field="split")
    notices: list[str] = []
    text = _plain_text(source, options, notices)
    if found := news.articles(text):
        rows = _article_rows(source.name, found, options)
    else:
        turns = _turns(source, text, split)
        rows = _turn_rows(source.name, turns, options)
        if split == "none" and source.suffix in (".txt", ".text"):
            _keep_as_written(rows, source.text(options.encoding))
    rows.notices[:0] = notices
    return rows


def _keep_as_written(rows: Rows, written: str) -> None:
    """Let offsets count a text file as it is, unless more than its white space has changed."""
    if rows.text and rows.text[0].split() == written.split():
        rows.text = rows.text.written_as(Column.of([written]))


def _plain_text(source: Source, options: ReadOptions, notices: list[str]) -> str:
    """Return a document's text, with an empty line between the paragraphs that it marks."""
    if source.suffix == ".docx":
        return "\n\n".join(_html_blocks(_word_html(source)))
    if source.suffix == ".pdf":
        text, about = isolated(source.name, source.size, _pdf_text, source)
        notices += about
        return text
    notices += source.encoding_notices(options.encoding)
    text = source.text(options.encoding).replace("\r\n", "\n").replace("\r", "\n")
    is_markdown = source.suffix in (".md", ".markdown") and options.split != "lines"
    return "\n\n".join(_markdown_blocks(source, text)) if is_markdown else text


def _turns(source: Source, text: str, split: str) -> list[Turn]:
    """The paragraphs, each with its speaker if the document is a transcript."""
    if source.suffix in SUBTITLE_SUFFIXES or _SUBTITLES.match(text):
        return subtitle_turns(source.name, text)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if split == "lines":
        return [Turn("", line) for line in lines]
    blocks = paragraphs(text)
    turns = transcript_turns(lines)
    if turns is None:
        return [Turn("", block) for block in blocks]
    # Hard-wrapped turns are joined like any prose.
    runs = itertools.groupby(turns, lambda turn: turn.speaker)
    is_wrapped = len(blocks) < len(lines)
    return [
        Turn(speaker, block)
        for speaker, run in runs
        for block in paragraphs(("\n" if is_wrapped else "\n\n").join(turn.text for turn in run))
    ]


def _pieces(blocks: list[str], options: ReadOptions, language: str) -> list[str]:
    if options.split == "none":
        return ["\n\n".join(blocks)] if blocks else []
    if options.split in ("", "sentences"):
        return [sentence for block in blocks for sentence in sentences(block, language)]
    return blocks


def _turn_rows(file_name: str, turns: list[Turn], options: ReadOptions) -> Rows:
    """The words of a speaker who is only context are shown with the item that follows them."""
    if options.split == "none":
        turns = [Turn("", "\n\n".join(": ".join(filter(None, turn)) for turn in turns))]
    language = language_of(options.language, (turn.text for turn in turns))
    silent = set(map(str.casefold, options.context_speakers))
    texts, speakers, prompts, prompt = [], [], [], ""
    for speaker, run in itertools.groupby(turns, lambda turn: turn.speaker):
        blocks = [turn.text for turn in run if turn.text]
        if speaker.casefold() in silent:
            prompt = f"{speaker}: {' '.join(blocks)}"[-_LONGEST_PROMPT:]
            continue
        pieces = _pieces(blocks, options, language)
        texts += pieces
        speakers += [speaker] * len(pieces)
        prompts += [prompt] * len(pieces)
    rows = document_rows(file_name, texts)
    named = {"speaker": speakers, IN_REPLY_TO: prompts}
    rows.metadata = {name: Column.of(cells) for name, cells in named.items() if any(cells)}
    if names := list(dict.fromkeys(turn.speaker for turn in turns if turn.speaker)):
        rows.notices.append(f"{file_name} is read as a transcript of {listing(names, 10)}.")
    return rows


def _article_rows(file_name: str, found: list[news.Article], options: ReadOptions) -> Rows:
    """Each article is a document, named after the file and its place there."""
    language = language_of(options.language, (p for article in found for p in article.paragraphs))
    parts = []
    for number, article in enumerate(found, start=1):
        blocks = list(filter(None, [article.title, *article.paragraphs]))
        if texts := _pieces(blocks, options, language):
            rows = document_rows(f"{file_name.rpartition('.')[0]}-{number}.txt", texts)
            rows.date = Column.repeat(article.date, len(texts))
            about = {"title": article.title, "outlet": article.outlet}
            rows.metadata = {name: Column.repeat(cell, len(texts)) for name, cell in about.items()}
            parts.append(rows)
    if not parts:
        raise InputError(f"{file_name} holds no text.")
    notices = [f"{file_name} is read as a news export; its articles: {len(parts):,}."]
    return replace(Rows.concat(file_name, parts), name=file_name, layout=ARTICLES, notices=notices)


def with_sentences(rows: Rows, texts: list[str]) -> Rows:
    """A document as someone has joined and split it. Each piece keeps the speaker at its start."""
    assert rows.text
    edited = document_rows(rows.name, texts)

    def ends(pieces: list[str]) -> Ints:
        return np.cumsum([len("".join(piece.split())) for piece in pieces])

    starts = np.r_[0, ends(texts)[:-1]]
    origin = np.minimum(np.searchsorted(ends(rows.text.cells()), starts, "right"), len(rows) - 1)
    edited.metadata = {name: column.take(origin) for name, column in rows.metadata.items()}
    return edited


def document_rows(file_name: str, texts: list[str]) -> Rows:
    """The items of `speech.txt` are `speech:1`, `speech:2`… in the document `speech`."""
    if not texts:
        raise InputError(f"{file_name} holds no text.")
    limits.check_limit(file_name, len(texts), limits.MAX_ROWS, "rows")
    longest = max(map(len, texts))
    limits.check_limit(f"{file_name}: an item", longest, limits.MAX_CELL, "characters")
    name = file_name.rpartition(".")[0] or file_name
    return Rows(
        name=file_name,
        lines=np.arange(1, len(texts) + 1),
        item=Column.of(f"{name}:{number}" for number in range(1, len(texts) + 1)),
        text=Column.of(texts),
        document=Column.repeat(name, len(texts)),
        layout=LAYOUT,
    )


def _markdown_blocks(source: Source, text: str) -> list[str]:
    # Every line under a table's header becomes as many cells as that has.
    widths = (line.count("|") for line in text.splitlines())
    if max(widths, default=0) * text.count("\n") < _FEW_CELLS:
        return _convert_markdown(text)
    return isolated(source.name, source.size, _convert_markdown, text)


def _convert_markdown(text: str) -> list[str]:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    # An address is no text, and one that is named once would be written out at each use.
    for tag in ("link_open", "link_close", "image"):
        parser.add_render_rule(tag, lambda *_: "")
    without_front_matter = re.sub(r"\A---\r?\n(?:\w+:.*\n)(?:.*\n){0,50}?---\r?\n", "", text)
    return _html_blocks(parser.render(without_front_matter))


def _word_html(source: Source) -> str:
    unpacked = unpacked_size(archive := source.unzip(limits.MAX_WORD_BYTES))
    # A note is written out for each reference to it.
    notes = sum(one.file_size for one in archive.infolist() if one.filename.endswith("notes.xml"))
    # An ordinary document cannot ask for much, and a zip may hold thousands of them.
    if unpacked < _SMALL_WORD_FILE and unpacked * notes < _FEW_NOTES:
        return _convert_word(source)
    return isolated(source.name, source.size, _convert_word, source)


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
    """Drop page numbers and the lines that top or tail most pages, which cut sentences."""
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
