"""An export of Nexis, which holds many articles in one text or Word file."""

import re
from contextlib import suppress
from typing import NamedTuple

from dateutil import parser

from annotation.formats.files.sentences import paragraphs

# The classic export numbers each article at its top. Nexis Uni marks each one's end.
_START = re.compile(
    r"^[ \t\f]*(?:\d+ of \d+ DOCUMENTS?|Do[ck]ument \d+ (?:von|de|van) \d+) *$", re.M
)
_END = re.compile(r"^[ \t\f]*End of Document *$", re.M)
_FIELD = re.compile(
    r"(byline|section|length|dateline|highlight|edition|source|autor|rubrik|länge):", re.IGNORECASE
)
_AFTER_THE_BODY = re.compile(
    r"(?:LOAD-DATE|Load-Date|LANGUAGE|PUBLICATION-TYPE|GRAPHIC|UPDATE|SPRACHE):"
    r"|(?:Classification|Graphic)$|Copyright \d{4}"
)
_DATE = re.compile(
    r"[^\W\d]+\.? \d\d?,? \d{4}|\d\d?\.? (?:de )?[^\W\d]+ (?:de )?\d{4}|\d{4}-\d\d-\d\d"
)
# In the languages of Nexis' sources: Dutch, French, German, Italian, Portuguese and Spanish.
_MONTHS = (
    "januari janvier januar gennaio janeiro enero",
    "februari février februar febbraio fevereiro febrero",
    "maart mars märz marzo março",
    "avril aprile abril",
    "mei mai maggio maio mayo",
    "juni juin giugno junho junio",
    "juli juillet luglio julho julio",
    "augustus août agosto",
    "septembre settembre setembro septiembre",
    "oktober octobre ottobre outubro octubre",
    "novembre novembro noviembre",
    "dezember décembre dicembre dezembro diciembre",
)


class _DateWords(parser.parserinfo):
    JUMP = [*parser.parserinfo.JUMP, "de"]
    MONTHS = [
        (*english, *others.split())
        for english, others in zip(parser.parserinfo.MONTHS, _MONTHS, strict=True)
    ]


class Article(NamedTuple):
    title: str
    outlet: str
    date: str
    paragraphs: list[str]


def articles(text: str) -> list[Article]:
    """The articles of such an export; none for any other text."""
    if _START.search(text):
        parts, is_classic = _START.split(text)[1:], True
    elif _END.search(text) and re.search(r"^[ \t]*Body *$", text, re.M):
        parts, is_classic = _END.split(text)[:-1], False
    else:
        return []
    blocks = ([b.strip("\n") for b in re.split(r"\n\s*\n", part) if b.strip()] for part in parts)
    return [(_classic if is_classic else _nexis_uni)(one) for one in blocks if one]


def _classic(blocks: list[str]) -> Article:
    """The outlet, the date, the title, some fields, the body, and more fields."""
    lines = [" ".join(block.split()) for block in blocks]
    dated = next((n for n, line in enumerate(lines[:4]) if _DATE.search(line[:60])), -1)
    fields = [n for n, line in enumerate(lines[:14]) if _FIELD.match(line)]
    start = fields[-1] + 1 if fields else dated + 2
    title = " ".join(lines[dated + 1 : fields[0] if fields else start])
    outlet = lines[0] if dated > 0 else ""
    return Article(title, outlet, _date(lines[dated]) if dated >= 0 else "", _body(blocks[start:]))


def _nexis_uni(blocks: list[str]) -> Article:
    """The title, the outlet, the date, some fields, `Body`, the body, and more fields."""
    start = next((n for n, block in enumerate(blocks) if block.strip() == "Body"), 0)
    lines = [line.strip() for block in blocks[:start] for line in block.splitlines()]
    # A list of all articles may come first, so the date is sought upwards from the copyright.
    top = max((n for n, line in enumerate(lines) if line.startswith("Copyright")), default=None)
    dated = [n for n, line in enumerate(lines[:top]) if n > 1 and _DATE.search(line[:60])]
    title, outlet, date = (
        lines[dated[-1] - 2 : dated[-1] + 1] if dated else [*lines, "", "", ""][:3]
    )
    return Article(title, outlet, _date(date), _body(blocks[start + 1 :]))


def _body(blocks: list[str]) -> list[str]:
    end = next((n for n, b in enumerate(blocks) if _AFTER_THE_BODY.match(b.strip())), None)
    return paragraphs("\n\n".join(blocks[:end]))


def _date(line: str) -> str:
    if found := _DATE.search(line):
        with suppress(ValueError, OverflowError):
            return parser.parse(found[0], _DateWords()).date().isoformat()
    return ""
