"""The names that people give to columns."""

import re
import unicodedata
from collections import Counter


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
    "blind": ("blind",),
    "assisted": ("assisted",),
    "independent_label": ("independent label",),
}
# These always hold labels. The other synonyms may as well be metadata, such as a news category.
SURE_LABELS = frozenset(_names("label, labels, gold, gold label, gold labels, annotation"))
# These may as well name the author of a post.
UNSURE_ANNOTATORS = frozenset(_names("user, user id, username, reviewer, judge, worker"))
REMARKS = frozenset(
    _names("note, notes, comment, comments, remark, remarks, timestamp, time, seconds")
)
# Words for columns that look just like the annotators' own: worked out from them, or the design's.
_NOT_CODERS = frozenset(
    _names(
        "agree, agreed, agreement, disagree, disagreement, match, same, diff, difference, "
        "consensus, majority, final, resolved, resolution, reconciled, adjudicated, gold, "
        "mean, median, mode, average, avg, sum, total, wave, batch, condition"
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


def simple(header: str) -> str:
    """`Item_ID`, `item id` and `ItemId` are one name."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", header))
    return " ".join(re.split(r"[\W_]+", words.casefold())).strip()


def stem(header: str) -> str:
    """`Code 2` is one of the columns `code`."""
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
