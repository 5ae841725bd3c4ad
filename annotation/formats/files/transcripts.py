"""Interviews and subtitles as turns: what was said and by whom, without times and numbers."""

import re
from collections import Counter
from html import unescape
from typing import NamedTuple

from annotation.errors import InputError

SUBTITLE_SUFFIXES = (".srt", ".vtt")

_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,-]\d{1,3})?"
_SPAN = rf"{_TIME}(?: ?(?:--?>|[-–]) ?{_TIME})?"
# As Whisper, f4 and typists mark a time. A bare one may be part of a sentence.
_STAMP = re.compile(
    rf"\[{_SPAN}\]|#{_TIME}#|\(\d?\d:\d\d:\d\d(?:[.,]\d+)?\)|\[\d+\.\d+s ?-> ?\d+\.\d+s\]"
    rf"|^\(?{_TIME} ?--?> ?{_TIME}\)?|^\d\d:\d\d:\d\d(?:[.,]\d+)?|^\(?{_TIME}\)?$|^\({_TIME}\)"
)
_NAME = r"[^\W\d_][\w.'’-]*(?: [\w.'’-]+){0,3}"
_SPEAKER = re.compile(rf"(?:>> ?|- )?(?:\[({_NAME})\]|({_NAME})) ?(?:\({_TIME}\))? ?:(?: +|$)")
# Teams, Otter and Word put the name and the time on a line of their own.
_HEADING = re.compile(rf"({_NAME}) +[(\[]?{_TIME}[)\]]?:?|\d\d:\d\d:\d\d +({_NAME})")
_VOICE = re.compile(r"<v(?:\.[^ >]{0,100})? ([^>]{1,100})>")
_MARKUP = re.compile(r"</?[a-zA-Z\d][^<>]{0,100}>|\{\\[^}]{0,100}\}")
_NUMBERED = re.compile(r"(\d{1,5})(?:[.)]?\t\s*|[.)]? +|$)")
_ENDS_SENTENCE = re.compile(r"""[.!?…。！？؟]["'”’)\]]*$""")
# Subtitles without punctuation would otherwise become one item.
_LONGEST_RUN = 600


class Turn(NamedTuple):
    speaker: str
    text: str


def subtitle_turns(name: str, text: str) -> list[Turn]:
    """Join the cues of each speaker into turns, since a sentence often runs over several."""
    import pysubs2

    kind = "vtt" if text.lstrip().startswith("WEBVTT") else "srt"
    # The library would take a cue's id, and a note, for the end of the cue above.
    blocks = re.split(r"\n\s*\n", text.replace("\r\n", "\n").replace("\r", "\n"))
    cues = [re.sub(r"\A.*\n(?=.*-->)", "", block.strip()) for block in blocks if "-->" in block]
    try:
        events = pysubs2.SSAFile.from_string("\n\n".join(cues), kind, keep_html_tags=True)
    except (pysubs2.Pysubs2Error, ValueError) as error:
        raise InputError(f"{name} is no {kind} file.") from error
    lines = [line for event in events for line in event.text.split(r"\N")]
    lines = [unescape(_MARKUP.sub("", _VOICE.sub(r"\1: ", line))) for line in lines]
    lines = [" ".join(line.split()) for line in lines]
    # Captions that roll up repeat each line in the next cue.
    lines = [
        line
        for line, above in zip(lines, ["", *lines], strict=False)
        if line != above or len(line) < 20
    ]
    return _joined(_with_speakers(lines, least=1 if _VOICE.search(text) else 2))


def transcript_turns(lines: list[str]) -> list[Turn] | None:
    """The turns of a text with time stamps, numbered paragraphs or speakers; else None."""
    lines = [line.strip() for line in lines if line.strip()]
    numbered = _without_numbers(lines)
    is_timed = sum(bool(_STAMP.search(n) or _HEADING.fullmatch(n)) for n in numbered) >= max(
        2, len(numbered) / 5
    )
    plain = [_without_times(line) for line in numbered] if is_timed else numbered
    if is_timed or numbered != lines:
        plain = _with_names_marked(plain)
    turns = _with_speakers(plain, least=2)
    if not (is_timed or numbered != lines or any(turn.speaker for turn in turns)):
        return None
    return _joined(turns) if is_timed else turns


def _without_numbers(lines: list[str]) -> list[str]:
    """Drop the paragraph numbers that count up from the top."""
    marks = [(n, m) for n, line in enumerate(lines) if (m := _NUMBERED.match(line))]
    # Headlines may start with a number too, but do not end as sentences do.
    is_all = sum(bool(_ENDS_SENTENCE.search(lines[n][-8:])) for n, _ in marks) >= 0.8 * len(lines)
    expected, plain, found = 1, list(lines), 0
    for n, mark in marks:
        rest = lines[n][mark.end() :]
        if int(mark[1]) == expected and (
            not rest or "\t" in mark[0] or is_all or _SPEAKER.match(rest)
        ):
            plain[n], expected, found = rest, expected + 1, found + 1
    return list(filter(None, plain)) if found >= max(2, len(lines) / 5) else lines


def _without_times(line: str) -> str:
    if heading := _HEADING.fullmatch(line):
        name = heading[1] or heading[2]
        if not _ENDS_SENTENCE.search(name) and all(not word.islower() for word in name.split()):
            return f"{name}:"
    return " ".join(_STAMP.sub(" ", line).split())


def _with_names_marked(lines: list[str]) -> list[str]:
    """Give a colon to each speaker who has a table's cell to themselves."""
    counts = Counter(line for line in lines if len(line) < 30 and re.fullmatch(_NAME, line))
    names = {name for name, n in counts.items() if n > 1 and not _ENDS_SENTENCE.search(name)}
    return [f"{line}:" if line in names else line for line in lines if line]


def _with_speakers(lines: list[str], *, least: int) -> list[Turn]:
    """Names are speakers if they come back and open many lines, as `Note:` or `Update:` do not."""
    matches = [_SPEAKER.match(line[:100]) for line in lines]
    names = [(m[1] or m[2]) if m else "" for m in matches]
    counts = Counter(name for name in names if name and not name.split()[-1].islower())
    spoken = sum(counts.values())
    is_dialogue = spoken >= len(lines) / 4 and spoken >= least * len(counts) - 1 and len(counts) > 1
    if (
        least > 1
        and not is_dialogue
        and not (spoken >= max(3, len(lines) * 0.9) > len(counts) == 1)
    ):
        counts.clear()
    turns, speaker = [], ""
    for line, name, match in zip(lines, names, matches, strict=True):
        if match and name in counts:
            speaker, line = name, line[match.end() :]
        if line:
            turns.append(Turn(speaker, line))
    return turns


def _joined(turns: list[Turn]) -> list[Turn]:
    joined: list[Turn] = []
    for speaker, text in turns:
        last = joined[-1] if joined else None
        is_open = last and not _ENDS_SENTENCE.search(last.text[-8:]) and not text.startswith("- ")
        if last and last.speaker == speaker and is_open and len(last.text) < _LONGEST_RUN:
            joined[-1] = Turn(speaker, f"{last.text} {text}")
        else:
            joined.append(Turn(speaker, text.removeprefix("- ")))
    return joined
