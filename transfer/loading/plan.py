"""All that a load will store, once it has been checked against the project."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from annotation.codebook import Question, Value
from annotation.formats import CodedAnswers
from annotation.formats.plain.provenance import Provenance
from annotation.models import Item
from transfer.loading.new_items import NewItems

# An item's id if the project has it, or else `~index` among the new items.
Ref = int
# What a curator has settled, and only `replace` overrules.
CURATED = (Item.State.DECIDED, Item.State.EXCLUDED)


class Given(NamedTuple):
    """One person's answer to one question, and how it came about."""

    # None if they withdrew it, by changing the answer that led to the question.
    value: Value | None
    # What reliability counts, if anything.
    measured: Value | None
    assisted: bool
    imported: bool
    blind: bool
    tiebreak: bool
    is_earlier: bool


class Predicted(NamedTuple):
    item: Ref
    labels: Value
    confidence: float | None
    reason: str


class LoadedPilot(NamedTuple):
    name: str
    is_discussed: bool
    # By item and annotator, then by question id, with none for a skip. Empty if it is known.
    forms: dict[tuple[Ref, str], dict[int, Given]]
    notes: dict[tuple[Ref, str], str]


@dataclass
class Plan:
    items: NewItems
    replace: bool
    # By question id, item and annotator.
    answers: dict[int, dict[Ref, dict[str, Given]]] = field(default_factory=dict)
    # By question id and item.
    gold: dict[int, dict[Ref, Value]] = field(default_factory=dict)
    model_labels: dict[int, dict[Ref, Value]] = field(default_factory=dict)
    # By question and model.
    predictions: dict[tuple[Question, str], list[Predicted]] = field(default_factory=dict)
    pilots: dict[str, LoadedPilot] = field(default_factory=dict)
    skips: dict[Ref, set[str]] = field(default_factory=lambda: defaultdict(set))
    # What the project's own items gain or have corrected, by item id and name.
    metadata: dict[int, dict[str, str]] = field(default_factory=dict)
    # Whether the answers come from a project in which a model had a say.
    model_influenced: bool = False
    # Whether items have a turn of a speaker who is only context, which annotators must see.
    has_context: bool = False
    new_names: list[str] = field(default_factory=list)
    summary: dict[str, Any] = field(default_factory=dict)

    @property
    def labelled(self) -> set[Ref]:
        """The items that gain an answer, a skip or gold."""
        return set(self.skips).union(*self.answers.values(), *self.gold.values())

    @property
    def new_pilots(self) -> list[LoadedPilot]:
        return [pilot for pilot in self.pilots.values() if pilot.forms]

    @property
    def is_empty(self) -> bool:
        return not self.new_pilots and not (
            self.items or self.predictions or self.metadata or self.labelled or self.model_labels
        )


def as_given(answers: CodedAnswers, how: Provenance) -> list[Given]:
    values = [*answers.values, None]

    # A million answers are only a few different ones.
    @cache
    def given(latest: int, measured: int, *flags: bool) -> Given:
        return Given(values[latest], values[measured], *flags)

    flags = (how.assisted, how.imported, how.blind, how.tiebreak, how.is_earlier)
    return list(map(given, *(one.tolist() for one in (answers.value, how.measured, *flags))))
