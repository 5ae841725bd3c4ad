"""The passages of a label, in their context, as far as a member may be shown them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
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
from annotation.items.even_samples import MAX_COUNTED_ITEMS, share_of
from annotation.models import Assignment, Item
from annotation.passages.filters import PassageFilters
from annotation.web.forms import checked
from annotation.web.stretches import stretch_sizes

# How many characters of its item a passage comes with, on either side.
CONTEXT = 200
# In a large project, the passages of more answers than this are estimated from a sample.
MAX_COUNTED_ANSWERS, SAMPLE = 3_000, 1_000
FIRST_STRETCH, _LONGEST_STRETCH = 500, 2_000
_LAST_NUMBER = re.compile(r",([0-9]+)\]")


class Found(NamedTuple):
    item_id: int
    passage: Passage


class Place(NamedTuple):
    """Where a page begins: so many passages into the items that follow the one with this id."""

    after: int
    offset: int


class _Counted(NamedTuple):
    # None stands for every item.
    item_ids: list[int] | None
    # How many items each stands for.
    scale: float = 1


class Quotations:
    """The passages that the filters select, in the order of their items and then of the text.

    Items that the member may still be given are left out. Iterating gives every `Found` passage.
    Where the counts are estimates, `find` reads the list, and a slice of it may fall short.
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
        return self.find(Place(0, start), places.stop - start)[0]

    def __iter__(self) -> Iterator[Found]:
        return (one for id, key in self._keys.items() for one in self._found(id, key))

    @property
    def is_estimate(self) -> bool:
        return self._counted.scale > 1

    def find(self, start: Place, limit: int) -> tuple[list[Found], Place | None]:
        """Return up to `limit` passages, or those found in good time, and where to go on."""
        found, (reached, skipped) = list[Found](), start
        for keys, reached in self._stretches(start.after):  # noqa: B007 - the last is returned
            for item_id, key in keys.items():
                if (count := self._count(key)) > skipped:
                    end = skipped + limit - len(found)
                    found += self._found(item_id, key)[skipped:end]
                    if count > end:
                        return found, Place(item_id - 1, end)
                skipped = max(skipped - count, 0)
        return found, Place(reached, skipped) if reached else None

    def count_by_label(self) -> dict[str, int]:
        """Count the passages of every group and label, whichever label is chosen."""
        groups = label_groups(self.question).items()
        return {name: sum(self._counts[id] for id in ids) for name, ids in groups}

    def count_hidden(self) -> int:
        """Count the answered items that are left out, whether or not they have the label."""
        if not self.member.annotates:
            return 0
        hidden = self.filters.items().filter(may_still_be_given(self.member))
        answers = self._answers(hidden, self._counted.item_ids)
        return round(answers.order_by().values("item").distinct().count() * self._counted.scale)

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

    def _rows(self) -> QuerySet[Any]:
        """Return the question's gold or the person's answered assignments, which an index gives."""
        if self.whose is None:
            return gold_of(self.project, self.question).filter(state__in=Item.STATES_WITH_GOLD)
        return Assignment.objects.filter(
            ANSWERED, member=self.whose, item__lte=self.project.last_item_id
        )

    def _candidates(self) -> QuerySet[Any, int]:
        """Return the ids of the items that may have passages, whatever the slow filters say."""
        rows, document = self._rows(), self.filters.cleaned_data["document"]
        rows = rows.filter(item__document=document) if document else rows
        return rows.values_list("item", flat=True)

    def _answers(
        self, items: QuerySet[Item] | None, among: list[int] | None
    ) -> QuerySet[Any, tuple[int, str]]:
        """Return each item's id and the key of its passages. A later round's comes last."""
        rows = self._rows()
        if among is not None:
            rows = rows.filter(item__in=sql.listed(among or [0]))
        if items is not None:
            if among is not None:
                # Without their ids, SQLite would first search all the project's items.
                items = items.filter(id__in=sql.listed(among or [0]))
            rows = rows.filter(item__in=items.values("id"))
        if self.whose is None:
            return rows.values_list("item", "value__key")
        given = with_answer(rows, self.question).filter(answer__value__isnull=False)
        return given.order_by("round").values_list("item", "answer__value__key")

    def _read_keys(self, among: list[int] | None) -> dict[int, str]:
        items = self.filters.items().exclude(may_still_be_given(self.member))
        is_all = not (self.member.annotates or self.filters.narrows_items)
        # The search of texts then spares the items that nobody has read.
        keys = dict(self._answers(None if is_all else items.exclude(labelled_at=None), among))
        return {id: keys[id] for id in sorted(keys)}

    @cached_property
    def _keys(self) -> dict[int, str]:
        return self._read_keys(None)

    @cached_property
    def _counted(self) -> _Counted:
        if self.project.item_count <= MAX_COUNTED_ITEMS:
            return _Counted(None)
        candidates = self._candidates()
        if (total := candidates.count()) <= MAX_COUNTED_ANSWERS:
            return _Counted(list(candidates))
        ids = list(share_of(candidates, SAMPLE / total))
        return _Counted(ids, total / (len(ids) or 1))

    @cached_property
    def _counted_keys(self) -> dict[int, str]:
        return self._read_keys(self._counted.item_ids)

    def _stretches(self, after: int) -> Iterator[tuple[dict[int, str], int]]:
        """Yield the keys of some items at a time, and the last id read, or 0 at the list's end."""
        if not self.is_estimate:
            yield {id: key for id, key in self._counted_keys.items() if id > after}, 0
            return
        for size in stretch_sizes(FIRST_STRETCH, _LONGEST_STRETCH):
            ids = list(self._candidates().filter(item__gt=after).order_by("item")[:size])
            after = ids[-1] if len(ids) == size else 0
            yield self._read_keys(ids), after
            if not after:
                return

    @cached_property
    def _counts(self) -> Counter[int]:
        """How many passages each label has. Keys without notes are counted as one text."""
        found, plain = Counter[int](), list[str]()
        for key in self._counted_keys.values():
            if self._is_plain(key):
                plain.append(key)
            else:
                found.update(one.label for one in self._read(key))
        found.update(map(int, _LAST_NUMBER.findall("".join(plain))))
        return Counter({id: round(count * self._counted.scale) for id, count in found.items()})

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

    def _found(self, item_id: int, key: str) -> list[Found]:
        return [Found(item_id, one) for one in self._read(key) if one.label in self.labels]


def _before(text: str, start: int) -> str:
    """Return the text before a passage. Where it is cut, it begins with "…" and a whole word."""
    if start <= CONTEXT:
        return text[:start]
    return "…" + re.sub(r"^\S{0,30}(?=\s)", "", text[start - CONTEXT : start])


def _after(text: str, end: int) -> str:
    if len(text) - end <= CONTEXT:
        return text[end:]
    return re.sub(r"(?<=\s)\S{0,30}\Z", "", text[end : end + CONTEXT]) + "…"
