"""The passages of a label, in their context, as far as a member may be shown them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import QuerySet

from annotation.answers.exposure import may_still_be_given, reveal
from annotation.answers.reader import gold_of, with_answer
from annotation.answers.selection import ANSWERED
from annotation.codebook import Passage, Question
from annotation.codebook.groups import label_groups
from annotation.codebook.passage_values import passages_from_key
from annotation.codebook.question import label_id
from annotation.db import sql
from annotation.models import Assignment, Item
from annotation.passages.filters import PassageFilters
from annotation.web.forms import checked

# How many characters of its item a passage comes with, on either side.
CONTEXT = 200
_LAST_NUMBER = re.compile(r",([0-9]+)\]")


class Found(NamedTuple):
    item_id: int
    passage: Passage


class Quotations:
    """The passages that the filters select, in the order of their items and then of the text.

    Items that the member may still be given are left out. Slicing gives `Found` passages.
    """

    def __init__(self, filters: PassageFilters) -> None:
        wanted = checked(filters)
        self.filters, self.member, self.project = filters, filters.member, filters.project
        self.question: Question = wanted["question"]
        self.labels: frozenset[int] = wanted["labels"]
        self.whose: int | None = wanted["annotator"]

    def __len__(self) -> int:
        return sum(self._counts[id] for id in self.labels)

    def __getitem__(self, places: slice) -> list[Found]:
        start = places.start or 0
        return list(islice(self._from(start), places.stop - start))

    def __iter__(self) -> Iterator[Found]:
        return self._from(0)

    def count_by_label(self) -> dict[str, int]:
        """Count the passages of every group and label, whichever label is chosen."""
        groups = label_groups(self.question).items()
        return {name: sum(self._counts[id] for id in ids) for name, ids in groups}

    def count_hidden(self) -> int:
        """Count the answered items that are left out, whether or not they have the label."""
        if not self.member.annotates:
            return 0
        hidden = self.filters.items().filter(may_still_be_given(self.member))
        return self._answers(hidden).order_by().values("item").distinct().count()

    def item_ids(self) -> list[int]:
        return [id for id, key in self._keys.items() if self._count(key)]

    def describe(self, found: Sequence[Found]) -> list[dict[str, Any]]:
        """Return passages with their words and their items, which the member has then seen."""
        self.record_as_seen(sorted({one.item_id for one in found}))
        return list(self.in_context(found))

    def record_as_seen(self, item_ids: Sequence[int]) -> None:
        # People have seen their own answers.
        if self.whose != self.member.pk:
            reveal(self.member, item_ids)

    def in_context(self, found: Sequence[Found]) -> Iterator[dict[str, Any]]:
        """Yield what `describe` gives. The caller has recorded the items as seen."""
        ids = sql.listed([*{one.item_id for one in found}] or [0])
        columns = ("id", "key", "text", "target", "document__name", "date", "metadata")
        items = {row[0]: row for row in Item.objects.filter(id__in=ids).values_list(*columns)}
        names = {label.id: label.name for label in self.question.labels}
        for item_id, (start, end, label, note) in found:
            # It may have been deleted since it was found.
            if item_id in items:
                _, key, text, target, document, date, metadata = items[item_id]
                yield {
                    **{"item": item_id, "key": key, "start": start, "end": end},
                    **{"label": names[label], "note": note, "text": text[start:end]},
                    **{"before": _before(text, start), "after": _after(text, end)},
                    **{"target": target, "document": document, "date": date, "metadata": metadata},
                }

    def _answers(self, items: QuerySet[Item] | None) -> QuerySet[Any, tuple[int, str]]:
        """Return each item's id and the key of its passages. A later round's comes last."""
        if self.whose is None:
            rows = gold_of(self.project, self.question).filter(state__in=Item.STATES_WITH_GOLD)
            rows = rows if items is None else rows.filter(item__in=items.values("id"))
            return rows.values_list("item", "value__key")
        own = Assignment.objects.filter(
            ANSWERED, member=self.whose, item__lte=self.project.last_item_id
        )
        own = own if items is None else own.filter(item__in=items.values("id"))
        given = with_answer(own, self.question).filter(answer__value__isnull=False)
        return given.order_by("round").values_list("item", "answer__value__key")

    @cached_property
    def _keys(self) -> dict[int, str]:
        items = self.filters.items().exclude(may_still_be_given(self.member))
        is_all = not (self.member.annotates or self.filters.narrows_items)
        # The search of texts then spares the items that nobody has read.
        keys = dict(self._answers(None if is_all else items.exclude(labelled_at=None)))
        return {id: keys[id] for id in sorted(keys)}

    @cached_property
    def _counts(self) -> Counter[int]:
        """How many passages each label has. Keys without notes are counted as one text."""
        found, plain = Counter[int](), list[str]()
        for key in self._keys.values():
            if self._is_plain(key):
                plain.append(key)
            else:
                found.update(one.label for one in self._read(key))
        return found + Counter(
            {int(id): n for id, n in Counter(_LAST_NUMBER.findall("".join(plain))).items()}
        )

    @cached_property
    def _merged_ends(self) -> list[str]:
        """How a stored passage ends if its label has since been merged into another."""
        merged = (
            node for node in self.question.categories.values() if node.merged_into is not None
        )
        return [f",{label_id(node.id, None)}]" for node in merged]

    def _is_plain(self, key: str) -> bool:
        """Whether each passage in a key ends with the id that its label has today."""
        return '"' not in key and not any(end in key for end in self._merged_ends)

    def _read(self, key: str) -> list[Passage]:
        return list(passages_from_key(self.question, key)) if key.startswith("[") else []

    def _count(self, key: str) -> int:
        if self._is_plain(key):
            return sum(map(self.labels.__contains__, map(int, _LAST_NUMBER.findall(key))))
        return sum(one.label in self.labels for one in self._read(key))

    def _from(self, skipped: int) -> Iterator[Found]:
        for item_id, key in self._keys.items():
            if (count := self._count(key)) > skipped:
                own = [one for one in self._read(key) if one.label in self.labels]
                yield from (Found(item_id, one) for one in own[skipped:])
            skipped = max(skipped - count, 0)


def _before(text: str, start: int) -> str:
    """Return the text before a passage. Where it is cut, it begins with "…" and a whole word."""
    if start <= CONTEXT:
        return text[:start]
    return "…" + re.sub(r"^\S{0,30}(?=\s)", "", text[start - CONTEXT : start])


def _after(text: str, end: int) -> str:
    if len(text) - end <= CONTEXT:
        return text[end:]
    return re.sub(r"(?<=\s)\S{0,30}\Z", "", text[end : end + CONTEXT]) + "…"
