"""A version's scores and errors on the tuning part. Nothing here reads the sealed part."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from annotation.answers import exposure
from annotation.codebook import Passages, Question, Value
from annotation.codebook.codebook import Values
from annotation.codebook.values import to_json, values_agree
from annotation.db import sql
from annotation.errors import InputError
from annotation.models import Member, Project
from classifier.llm import split
from classifier.llm.differences import paired_difference
from classifier.llm.references import references, scored_questions
from classifier.llm.reply_values import values_today
from classifier.models import Prompt, Reply, Run

Json = dict[str, Any]


class Marks(NamedTuple):
    """How one version did on the tuning items that it has been asked about."""

    # By item. None for a failure.
    values: dict[int, Values | None]
    # By question id and item, from 0 to 1. A failure has 0.
    scores: dict[int, dict[int, float]]


class Tuning:
    """People's answers on the tuning part, read once for any number of versions."""

    def __init__(self, project: Project) -> None:
        self.parts = split.latest_parts(project)
        self.project, self.questions = project, scored_questions(project)
        self._items = split.items_of(project, Run.Part.TUNING)
        self._people = references(project)
        self._marks: dict[int, Marks] = {}

    def mark(self, prompt: Prompt) -> Marks:
        """Score a version. A question that it was not led to counts at its filter alone."""
        if prompt.pk not in self._marks:
            self._marks[prompt.pk] = self._mark(prompt)
        return self._marks[prompt.pk]

    def _mark(self, prompt: Prompt) -> Marks:
        replies = prompt.replies.filter(repeat=0, item__in=self._items)
        found = replies.exclude(failure__in=Reply.ASKED_AGAIN).values_list("item", "answers")
        values = {id: None if keys is None else values_today(prompt, keys) for id, keys in found}
        scores: dict[int, dict[int, float]] = {}
        for question in self.questions:
            people = self._people[question.id]
            scores[question.id] = {
                id: 0 if own is None else fmean(self._matches(question, id, own))
                for id, own in values.items()
                if id in people and (own is None or question.id in own)
            }
        return Marks(values, scores)

    def summary(self, prompt: Prompt) -> list[Json]:
        """Return, for each question with any scored items, their number and the mean score."""
        scores = self.mark(prompt).scores
        return [
            {"question": one.name, "items": len(own), "agreement": fmean(own.values())}
            for one in self.questions
            if (own := scores[one.id])
        ]

    def errors(self, prompt: Prompt) -> list[int]:
        """Return the items on which it failed, or gave an answer that is not the people's."""
        return sorted(
            id
            for id, own in self.mark(prompt).values.items()
            if own is None or self._missed(id, own)
        )

    def compare(self, prompt: Prompt, other: Prompt) -> tuple[list[Json], list[int]]:
        """Return each question's scores on the items that both answered, and those that differ."""
        if prompt == other:
            raise InputError("Choose two different versions.", field="other")
        own, theirs = self.mark(prompt).scores, self.mark(other).scores
        units, rows, changed = self._units(), [], set()
        for question in self.questions:
            a, b = own[question.id], theirs[question.id]
            if not (ids := sorted(a.keys() & b.keys() & units.keys())):
                continue
            gains = [a[id] - b[id] for id in ids]
            changed |= {id for id in ids if a[id] != b[id]}
            rows.append(
                {
                    "question": question.name,
                    "items": len(ids),
                    "agreement": fmean(a[id] for id in ids),
                    "other_agreement": fmean(b[id] for id in ids),
                    "better_on": sum(gain > 0 for gain in gains),
                    "worse_on": sum(gain < 0 for gain in gains),
                    "difference": paired_difference(gains, [units[id] for id in ids])._asdict(),
                }
            )
        return rows, sorted(changed)

    def show(
        self, member: Member, prompts: Sequence[Prompt], item_ids: list[int], *, reveal: bool
    ) -> list[Json]:
        """Return tuning items with people's answers and these versions' replies.

        It records that the member saw them. Unless they ask to `reveal` them, it leaves out the
        items that they may still be given.
        """
        items = self._items.filter(id__in=sql.listed(item_ids or [0]))
        items = items if reveal else items.exclude(exposure.may_still_be_given(member))
        shown = list(items.order_by("id"))
        ids = [item.pk for item in shown]
        exposure.reveal(member, ids)
        replies = [
            {one.item_id: one for one in prompt.replies.filter(repeat=0, item__in=ids)}
            for prompt in prompts
        ]
        return [
            {
                "item": item.pk,
                "key": item.key,
                "text": item.text,
                "target": item.target,
                "people": {
                    one.name: [to_json(one, value) for value in given]
                    for one in self.questions
                    if (given := self._people[one.id].get(item.pk))
                },
                "replies": [self._describe(own[item.pk]) for own in replies if item.pk in own],
            }
            for item in shown
        ]

    def _describe(self, reply: Reply) -> Json:
        prompt = reply.prompt
        values, questions = values_today(prompt, reply.answers), self.project.codebook.by_id
        answers = {
            questions[id].name: to_json(questions[id], value) for id, value in values.items()
        }
        return {
            "version": str(prompt),
            "answers": None if reply.failure else answers,
            "differs_on": self._missed(reply.item_id, values),
            "reason": reply.reason,
            "failure": reply.failure and reply.get_failure_display(),
            "detail": reply.detail,
            "raw": reply.raw,
        }

    def _missed(self, item_id: int, own: Values) -> list[str]:
        """Return the names of the questions on which these values are not any person's."""
        return [
            one.name
            for one in self.questions
            if max(self._matches(one, item_id, own), default=1) < 1
        ]

    def _matches(self, question: Question, item_id: int, own: Values) -> list[float]:
        people = self._people[question.id].get(item_id, ()) if question.id in own else ()
        return [_likeness(question, own[question.id], given) for given in people]

    def _units(self) -> dict[int, tuple[str, int]]:
        """Return what each item is drawn with: its document if there are enough, or its copies."""
        found = list(self._items.values_list("id", "document", "fingerprint"))
        by_document = len({row[1] for row in found if row[1]}) >= split.MIN_DOCUMENTS
        return {
            id: ("document", document) if by_document and document else ("text", text)
            for id, document, text in found
        }


def _likeness(question: Question, a: Value, b: Value) -> float:
    """Return 1 for the same answer. Sets of labels, and of marked characters, score their F1."""
    if isinstance(a, Passages) and isinstance(b, Passages):
        return a.likeness(b)
    if a == b or values_agree(question, a, b):
        return 1
    if isinstance(a, tuple) and isinstance(b, tuple):
        return 2 * len({*a} & {*b}) / (len(a) + len(b))
    return 0
