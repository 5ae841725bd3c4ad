"""Split plain text into paragraphs, and paragraphs into sentences."""

import itertools
import re

from annotation.formats import limits

_BULLET = re.compile(r"\s*(?:[-*•‣◦▪–]|\(?\d{1,2}[.)]|\(?[a-z]\))\s+(?=\S)")
_PAGE_MARK = re.compile(r"(?:(?<!\s)\s++)?\[\[Page [^\]\n]{1,20}\]\]\s*")
_ENDS_SENTENCE = re.compile(r"""[.!?:…。！？؟]["'”’)\]]*$""")
_HAS_FULL_STOP = re.compile(r"[。！？؟]|[.!?](?:\s|$)")
# A line that ends in a hyphen, or in a script that puts no space between words.
_RUNS_ON = re.compile(r"(?:\w--?|[\u3000-\u9fff\uff00-\uff60])$")
# Quotation marks, but not the apostrophe inside a word.
_QUOTE = re.compile(r"""["“”„«»`'‘’](?<!\w['‘’](?=\w))""")
# `Mr. LEAHY.` names the speaker of the sentence that follows.
_SPEAKER = re.compile(r"(?:(?:Mr|Mrs|Ms|Dr|Senator|The)\.? )(?:[A-Z][A-Za-z]?[A-Z'-]+ ?)+\.")
_GERMAN_ORDINAL = re.compile(
    r"(?:\b(?:d(?:e[rmns]|ie|as)|[aiz]u?m|zur|vom|beim|ins|ans|(?:ein|[msd]ein|ihr|unser|jed|dies)"
    r"(?:e[rmns]?)?)|\d\. (?:und|bis|oder)) \d{1,3}\.$",
    re.IGNORECASE,
)
_STAGE_NOTE = re.compile(r"[\[(](?:applause|laughter)\.?[\])]\s*", re.IGNORECASE)


def paragraphs(text: str) -> list[str]:
    """Join hard-wrapped lines, but keep headings, list entries and one-line items apart."""
    text = _PAGE_MARK.sub("\n", text) if "[[Page " in text else text
    lines = [line.rstrip() for line in text.splitlines()]
    width = _wrap_width([line for line in lines if line])
    found: list[list[str]] = []
    for before, line in itertools.pairwise(["", *lines]):
        if not line:
            continue
        if before and _continues(before, line, width):
            found[-1].append(line.strip())
        else:
            found.append([_without_bullet(line)])
    return [_unwrap(paragraph) for paragraph in found]


def _wrap_width(lines: list[str]) -> int | None:
    """Return the width at which prose was wrapped, which a list of headlines lacks."""
    broken = sorted(
        len(before)
        for before, line in itertools.pairwise(lines)
        if (first := line.lstrip()[0]).isalpha() and not first.isupper()
        if not _ENDS_SENTENCE.search(before[-8:])
    )
    if len(broken) * 6 <= len(lines) or not any(map(_HAS_FULL_STOP.search, lines)):
        return None
    short, usual, long = (broken[len(broken) * quarter // 4] for quarter in (1, 2, 3))
    return usual if short >= long * 0.6 else None


def _continues(before: str, line: str, width: int | None) -> bool:
    words = line.split(maxsplit=1)
    has_ended = bool(_ENDS_SENTENCE.search(before[-8:]))
    is_full = width is not None and len(before) + len(words[0][: width // 3]) >= width * 0.85
    if _BULLET.match(line):
        return is_full and not has_ended and not _BULLET.match(before)
    if width is None:
        return words[0].islower() and before.endswith(",")
    if words[0][0].islower():
        return True
    is_indented = len(line) - len(line.lstrip()) > len(before) - len(before.lstrip())
    return is_full and not (is_indented and has_ended)


def _without_bullet(line: str) -> str:
    bullet = _BULLET.match(line)
    return line[bullet.end() :] if bullet else line.strip()


def _unwrap(lines: list[str]) -> str:
    # The hyphen stays: "three-judge" and "hy-phen" look alike, and no letter should be lost.
    joined = "".join(line if _RUNS_ON.search(line[-3:]) else line + " " for line in lines)
    return " ".join(joined.replace("\N{SOFT HYPHEN} ", "").split())


def sentences(paragraph: str, language: str = "en") -> list[str]:
    """Split a paragraph into sentences, losing only spaces."""
    import sentencex

    # The library keeps a quotation whole however long it is, so it is shown none.
    masked = _QUOTE.sub(" ", paragraph)
    # A sentence is whole only once it has a letter.
    starts, position, letter = [0], 0, _next_letter(paragraph, 0)
    for piece in filter(None, map(str.strip, sentencex.segment(language, masked))):
        position = max(position, masked.find(piece, position))
        start = _start_of_sentence(paragraph, masked, position)
        position += len(piece)
        if start is None or start <= letter:
            continue
        before = paragraph[starts[-1] : start].strip()
        if len(before) > limits.MAX_CELL:
            break  # and it is refused
        if not _SPEAKER.fullmatch(before[:80]) and not _ends_in_ordinal(before, language):
            starts.append(start)
            letter = _next_letter(paragraph, start)
    pieces = (paragraph[start:end].strip() for start, end in itertools.pairwise([*starts, None]))
    return [piece for piece in pieces if any(map(str.isalnum, piece))]


def _start_of_sentence(paragraph: str, masked: str, first: int) -> int | None:
    """Return where the next sentence starts: at an opening quote, and after "[Applause]"."""
    if note := _STAGE_NOTE.match(paragraph, first):
        return note.end()
    gap = first
    while gap and masked[gap - 1] == " ":
        gap -= 1
    between = paragraph[gap:first]
    if between.strip() and paragraph[first : first + 1].islower():
        return None
    return gap + between.rfind(" ") + 1 if " " in between else first - between.count("“")


def _ends_in_ordinal(sentence: str, language: str) -> bool:
    """Whether the break is in `der 12. Antrag`. The library knows only ordinals of dates."""
    return language == "de" and bool(_GERMAN_ORDINAL.search(sentence[-30:]))


def _next_letter(text: str, start: int) -> int:
    return next((n for n in range(start, len(text)) if text[n].isalpha()), len(text))
