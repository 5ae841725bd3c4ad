"""Whose view of the gold a page or call gives, and of which questions."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from annotation.answers import exposure
from annotation.answers.values import key_to_json, keys_to_json
from annotation.codebook import Question
from annotation.models import Item, Member, Project
from annotation.work.payloads import describe_item

Payload = dict[str, Any]


class Focus(NamedTuple):
    """A member, looking at one question alone or at all of them."""

    member: Member
    # None for all. Replies then give values by question name.
    question: Question | None

    @classmethod
    def of(cls, member: Member, name: str | None = None) -> "Focus":
        """Return the focus on the question with this name, or on all that the codebook has."""
        codebook = member.project.codebook
        return cls(member, codebook.question(name) if name or codebook.is_plain else None)

    @property
    def project(self) -> Project:
        return self.member.project

    @property
    def part(self) -> Question | None:
        """The question, if it is one of several. Otherwise an item's own columns describe it."""
        return None if self.project.codebook.is_plain else self.question

    @property
    def questions(self) -> tuple[Question, ...]:
        return (self.question,) if self.question else self.project.codebook.in_use

    @property
    def question_ids(self) -> list[int]:
        return [question.id for question in self.questions]

    @property
    def answer_field(self) -> str:
        """What replies call an answer, or the values of a decision."""
        return "labels" if self.question else "answers"

    def to_json(self, keys: Mapping[int, str]) -> Any:
        """Return stored keys by question id as a reply gives them, or None if there are none."""
        if self.question:
            return key_to_json(self.question, keys.get(self.question.id))
        return keys_to_json(self.project.codebook, keys) or None

    def describe_item(self, item: Item) -> Payload:
        # However the item was fetched, its project is not fetched again.
        item.project = self.project
        return describe_item(item)

    def name_question(self, question_id: int) -> Payload:
        """Return what tells a reply's reader which question a row is about, if that is needed."""
        return {} if self.question else {"question": self.project.codebook.by_id[question_id].name}


def reveal_unasked(member: Member, item_ids: Iterable[int]) -> set[int]:
    """Return those of the items that the member may be shown unasked. They now count as seen."""
    items = Item.objects.filter(id__in=list(item_ids)).exclude(exposure.may_still_be_given(member))
    ids = list(items.values_list("id", flat=True))
    exposure.reveal(member, ids)
    return {*ids}
