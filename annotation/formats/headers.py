"""The names that people give to columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


# For each role, best first. The first is the plain table's own name.
SYNONYMS = {
    "item": _names(
        "item, item id, id, instance id, unit, unit id, sentence id, headline id, text id, "
        "tweet id, post id, comment id, message id, example id, sample id, case id, case, "
        "task id, record id, segment id, uid, item no, item number"
    ),
    "text": _names(
        "text, sentence, headline, text content, sentence text, headline text, full text, "
        "content, body, tweet, utterance, passage, excerpt, segment, message, title, review"
    ),
    "document": _names("document, document id, doc, doc id, document name, doc name"),
    "target": _names("target, target company, company, company name, entity, firm"),
    "date": _names("date, publication date, published, published at, pub date, date published"),
    "annotator": _names(
        "annotator, annotator id, annotator name, coder, coder id, coder name, rater, rater id, "
        "rater name, codeur, codierer, kodierer, judge, observer, labeller, labeler, worker, "
        "worker id, coded by, annotated by, user, user id, username, reviewer"
    ),
    "model": ("model",),
    "label": _names(
        "label, labels, gold, gold label, gold labels, answer, annotation, code, codes, coding, "
        "category, categories, class, value, values, rating, score, tag, tags, choice, "
        "judgment, judgement, response, sentiment"
    ),
    "valence": _names("valence, polarity, sentiment, tone"),
    "confidence": ("confidence",),
    "reason": _names("reason, reasoning, rationale, explanation, justification"),
    "blind": ("blind",),
    "assisted": ("assisted",),
    "independent_label": ("independent label",),
}
# These always hold labels. The other synonyms may as well be metadata, such as a news category.
SURE_LABELS = frozenset(_names("label, labels, gold, gold label, gold labels, annotation"))
# These may as well name the author of a post.
UNSURE_ANNOTATORS = frozenset(_names("user, user id, username, reviewer, judge, worker"))
REMARKS = frozenset(
    _names(
        "note, notes, comment, comments, remark, remarks, timestamp, time, seconds, duration, "
        "feedback, explanation, rationale, justification, memo"
    )
)
# Numbered columns with these names are several people's, and never the labels of one answer.
ONE_PERSONS = frozenset(_names("rating, score, judgment, judgement, annotation, coding, response"))
_VARIABLE_COLUMNS = _names(
    "variable, variable name, var, question, dimension, criterion, aspect, attribute, measure, "
    "construct, feature"
)
_VARIABLES = frozenset(_names("frame, topic, theme, stance, relevance, relevant, emotion, type"))
_DECISIONS = frozenset(
    _names("consensus, final, resolved, resolution, reconciled, adjudicated, gold")
)
# Words for columns that look just like the annotators' own: worked out from them, or the design's.
_NOT_CODERS = _DECISIONS | frozenset(
    _names(
        "agree, agreed, agreement, disagree, disagreement, match, same, diff, difference, "
        "majority, mean, median, mode, average, avg, sum, total, wave, batch, condition"
    )
)
_KNOWN = {name.replace(" ", "") for names in SYNONYMS.values() for name in names}

_CODER = "(?:coder|annotator|rater|judge|observer|labell?er|reviewer|worker|codeur|ann(?![a-z]))"
_CODER_IN_HEADER = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<variable>.*?)\s*\((?P<coder>[^()]+?) {_CODER}\)",
        rf"(?P<variable>.*?)\s*\((?P<coder>{_CODER}[^()]+)\)",
        rf"(?P<variable>)(?P<coder>{_CODER}(?:[ _.-]?\d+|[ _.-]?[a-z]))",
        rf"(?P<variable>.+?)[ _.-]+(?P<coder>(?:{_CODER}[ _.-]?|[cr])\d+|{_CODER}[ _.-]?[a-z])",
        rf"(?P<coder>{_CODER}[ _.-]?\d+|{_CODER}[ _.-][a-z])[ _.:-]+(?P<variable>.+)",
        rf"(?P<variable>)(?P<coder>{_CODER}[ _.:-]+[^\W\d_]+)",
    )
]
_WORD_BREAK = re.compile(r"(?<=\w)[ _.:/(\[-]+(?=\w)|(?<=[^\W\d_])(?=\d)|(?<=[a-z])(?=[A-Z])")


def simple(header: str) -> str:
    """Return the one form of `Item_ID`, `item id` and `ItemId`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", header))
    return " ".join(re.split(r"[\W_]+", words.casefold())).strip()


def find(wanted: str, names: Iterable[str]) -> str | None:
    """The name that a user means, who may have typed it in another case or spelling."""
    ways = (str, str.casefold, simple)
    return next((n for same in ways for n in names if same(n) == same(wanted.strip())), None)


def stem(header: str) -> str:
    """Return a header's name without its number: `code` for `Code 2`."""
    return simple(header).rstrip("0123456789 ")


def is_known(header: str) -> bool:
    return len(header) < 40 and simple(header).replace(" ", "") in _KNOWN


def matching(role: str, headers: list[str]) -> list[str]:
    """The headers that can mean this role, best first."""
    rank = {name.replace(" ", ""): number for number, name in enumerate(SYNONYMS[role])}
    ranked = {header: rank.get(simple(header).replace(" ", ""), -1) for header in headers}
    return sorted((header for header in headers if ranked[header] >= 0), key=ranked.__getitem__)


def coder_columns(headers: list[str]) -> dict[str, dict[str, str]]:
    """From headers like `coder 1` or `tone_c1`: for each variable, the header of each coder."""
    variables: dict[str, dict[str, str]] = {}
    for header in headers:
        matches = (pattern.fullmatch(header[:200]) for pattern in _CODER_IN_HEADER)
        if match := next(filter(None, matches), None):
            variables.setdefault(match["variable"], {})[match["coder"]] = header
    return {variable: coders for variable, coders in variables.items() if len(coders) > 1}


def names_a_coder(header: str) -> bool:
    return any(pattern.fullmatch(header[:200]) for pattern in _CODER_IN_HEADER)


def is_no_coder(header: str) -> bool:
    return not _NOT_CODERS.isdisjoint(simple(header).split())


def is_gold(header: str) -> bool:
    return not _DECISIONS.isdisjoint(simple(header).split())


def is_remark(header: str) -> bool:
    return simple(header).rpartition(" ")[2] in REMARKS


def names_a_variable(name: str) -> bool:
    return simple(name) in _VARIABLES or any(matching(r, [name]) for r in ("label", "valence"))


def variable_columns(headers: list[str]) -> list[str]:
    return [header for header in headers if simple(header) in _VARIABLE_COLUMNS]


def crossed_halves(headers: list[str]) -> dict[str, tuple[str, str]]:
    """The two halves of those headers that pair each of some names with each of others."""
    best: dict[str, tuple[str, str]] = {}
    breaks = {header: list(_WORD_BREAK.finditer(header[:200])) for header in headers}
    for place in (-1, 0, -2, 1):
        halves = {
            header: (header[: found[place].start()], header[found[place].end() :].rstrip(")]"))
            for header, found in breaks.items()
            if -len(found) <= place < len(found)
        }
        firsts, lasts = (Counter(pair[side] for pair in halves.values()) for side in (0, 1))
        grid = {h: pair for h, pair in halves.items() if min(firsts[pair[0]], lasts[pair[1]]) > 1}
        width, height = (len({pair[side] for pair in grid.values()}) for side in (0, 1))
        if min(width, height) > 1 and len(grid) >= max(0.75 * width * height, len(best) + 1, 4):
            best = grid
    return best


def are_crossed(headers: list[str]) -> bool:
    """Whether they pair each of some names with each of others, as `Ana_tone` and `Bo_topic` do."""
    words = [tuple(re.findall(r"\d+|[^\d ]+", simple(header[:200]))) for header in headers]
    splits = [[(own[:n], own[n:]) for n in range(1, len(own) + 1)] for own in words]
    starts = Counter(start for own in splits for start, _ in own)
    ends = Counter(end for own in splits for _, end in own)
    crossed = sum(any(starts[start] > 1 and ends[end] > 1 for start, end in own) for own in splits)
    return crossed >= max(2, len(headers) / 2)


def listing(names: list[str], most: int = 30) -> str:
    shown = ", ".join(f'"{name[:60]}"' for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")
