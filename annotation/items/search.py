"""Searching users' text, with the same results on SQLite and PostgreSQL.

The two databases, and their locales, disagree on case and on what a letter is. So each pattern
spells both out. A quick LIKE on the term's plain letters spares most rows the pattern.
"""

import re
import unicodedata
from functools import cache
from itertools import groupby
from typing import Any

from django.db.models import BooleanField, F, Func, Q

MAX_WORDS = 12
_TERMS = re.compile(r'["“„]([^"“”]+)["“”]|(\S+)')
_PLAIN = re.compile("[0-9A-Za-z]+")
# Characters that stand for each other, since keyboards and typesetters choose differently.
_ALIKE = ("'’‘ʼ`´", '"“”„', "-‐‑–—", "σςΣ")
_SPACES = "[ \t\r\n\u00a0\u202f\u3000]+"
# Scripts that put spaces between words. In the others, such as Chinese, a word may start anywhere.
_SPACED_SCRIPTS = (
    range(0x02B0),  # Latin
    range(0x0300, 0x0E00),  # Accents, Greek, Cyrillic, Hebrew, Arabic and India's scripts
    range(0x10A0, 0x1100),  # Georgian
    range(0x1200, 0x1400),  # Ethiopic
    range(0x1E00, 0x2000),  # More Latin and Greek
)


def with_words(query: str, *fields: str) -> Q:
    """Select the rows that have every word, or "phrase in quotes", in one of the fields.

    Only whole words match, unless a `*` at the start or end stands for the rest of the word.
    """
    every = Q()
    for phrase, word in _TERMS.findall(query)[:MAX_WORDS]:
        typed = phrase.strip() or word or phrase
        term = typed.strip("*") or typed
        edge = f"[^{_word_characters()}]"
        start = f"(?:^|{edge})" * _is_word_character(typed[0])
        end = f"(?:$|{edge})" * _is_word_character(typed[-1])
        every &= _matching(term, fields, start=start, end=end)
    return every


def containing(term: str, *fields: str) -> Q:
    """Select the rows that have the term anywhere in one of the fields, in any case."""
    return _matching(term, fields) if term else Q()


class HasMetadata(Func):
    """True of an item with a metadata column of this name, and this value if one is given."""

    output_field = BooleanField()

    def __init__(self, name: str, value: str = "") -> None:
        super().__init__(F("metadata"))
        self.wanted = {'m."key"': name} | ({"CAST(m.value AS TEXT)": value} if value else {})

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self._exists(compiler, each="json_each", like="LIKE", matches="REGEXP")

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self._exists(compiler, each="jsonb_each_text", like='COLLATE "C" ILIKE', matches="~")

    def _exists(self, compiler: Any, *, each: str, like: str, matches: str) -> Any:
        column, _ = compiler.compile(self.get_source_expressions()[0])
        tests, parameters = ["m.value IS NOT NULL"], []
        for part, text in self.wanted.items():
            tests.append(f"{part} {like} %s AND {part} {matches} %s")
            parameters += [f"%{_plain_run(text)}%", f"^{_pattern(text)}$"]
        return f"EXISTS (SELECT 1 FROM {each}({column}) m WHERE {' AND '.join(tests)})", parameters


def _matching(term: str, fields: tuple[str, ...], *, start: str = "", end: str = "") -> Q:
    plain, pattern = _plain_run(term), _pattern(term)
    # The test for a word's edges is slow, so a quicker one comes first.
    tests = [("icontains", plain) if plain else ("regex", pattern)]
    tests.append(("regex", start + pattern + end))
    each = (Q(*((f"{name}__{lookup}", value) for lookup, value in tests)) for name in fields)
    return Q(*each, _connector=Q.OR)


def _plain_run(term: str) -> str:
    """The longest run of ASCII letters and digits, which every match holds in some case."""
    return max(_PLAIN.findall(unicodedata.normalize("NFC", term)), key=len, default="")


def _pattern(term: str) -> str:
    words = unicodedata.normalize("NFC", term).split()
    return _SPACES.join("".join(map(_spellings, word)) for word in words)


def _spellings(character: str) -> str:
    """A pattern for the character in either case, with its accent joined or apart."""
    cases = {character, character.lower(), character.upper()}
    cases.update(*(group for group in _ALIKE if character in group))
    forms = cases | {unicodedata.normalize("NFD", one) for one in cases}
    return f"(?:{'|'.join(map(re.escape, sorted(forms)))})"


def _is_word_character(character: str) -> bool:
    is_spaced = any(ord(character) in script for script in _SPACED_SCRIPTS)
    return is_spaced and unicodedata.category(character)[0] in "LMN"


@cache
def _word_characters() -> str:
    """All of them, as ranges to put between a pattern's brackets."""
    characters = map(chr, range(_SPACED_SCRIPTS[-1].stop))
    runs = ("".join(run) for is_word, run in groupby(characters, _is_word_character) if is_word)
    return "".join(f"{run[0]}-{run[-1]}" for run in runs)
