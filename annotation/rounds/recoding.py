"""Sending items for coding again, as a named round with its own figures."""

from random import Random
from typing import NamedTuple

from django.db.models import F, QuerySet

from annotation import audit
from annotation.answers.gold import NewGold, batch_size, rewind_everyone, write_gold
from annotation.answers.gold_rules import SET_BY_HAND
from annotation.answers.reader import gold_of
from annotation.answers.values import stored_labels
from annotation.codebook import Question
from annotation.codebook.groups import labels_under
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.items.even_samples import MAX_COUNTED_ITEMS, spread_ids
from annotation.jobs.due import is_large, want_if_large
from annotation.models import Answer, Assignment, Gold, Item, Job, Member, Project, Round
from annotation.progress import Progress, no_progress
from annotation.rounds.names import next_number
from annotation.words import counted
from annotation.work.holds import release

_PROBES, _PROBES_BY_HAND, _ENOUGH_FOUND = 4_000, 1_000, 30


class Counts(NamedTuple):
    items: int
    # Those that would lose gold which a curator decided or a file gave.
    by_hand: int
    is_estimate: bool = False


class Recoding(NamedTuple):
    """What a round sends back: the items with any of these labels or, with none, any answer."""

    question: Question
    label_ids: list[int]

    @classmethod
    def named(cls, project: Project, question: str | None, label: str) -> "Recoding":
        asked = project.codebook.question(question)
        if asked.retired:
            raise InputError(f'The question "{asked.name}" is retired.', field="question")
        if label and asked.kind != "labels":
            raise InputError(f'The question "{asked.name}" has no labels.', field="label")
        if not label and not question:
            raise InputError("Name the label whose items are to be coded again.", field="label")
        return cls(asked, sorted(labels_under(asked, label)) if label else [])

    def count_items(self, project: Project) -> Counts:
        """Count its items. Where they are very many, an even sample gives their number."""
        if project.item_count > MAX_COUNTED_ITEMS:
            ids, stride = spread_ids(project, _PROBES)
            found = self._count(project, ids)
            if found.items >= _ENOUGH_FOUND:
                by_hand = found.by_hand * stride
                if found.by_hand < _ENOUGH_FOUND:
                    by_hand = self._count_by_hand(project)
                return Counts(found.items * stride, by_hand, is_estimate=True)
        return self._count(project, None)

    def _count_by_hand(self, project: Project) -> int:
        """Estimate it from a sample of the gold that was set by hand, or else count it."""
        at_stake = sorted(self._by_hand(project).values_list("item", flat=True))
        if len(at_stake) > _PROBES_BY_HAND:
            found = self.items(project, Random(0).sample(at_stake, _PROBES_BY_HAND)).count()
            if found >= _ENOUGH_FOUND:
                return found * len(at_stake) // _PROBES_BY_HAND
        # So few are no basis for an estimate, nor for saying that none is lost.
        return sum(self.items(project, some).count() for some in sql.batches(at_stake, _PROBES))

    def _count(self, project: Project, among: list[int] | None) -> Counts:
        ids = set(self.items(project, among).values_list("id", flat=True))
        by_hand = self._by_hand(project).values_list("item", flat=True)
        return Counts(len(ids), len(ids.intersection(by_hand)))

    def _by_hand(self, project: Project) -> QuerySet[Gold]:
        return gold_of(project, self.question).filter(state__in=SET_BY_HAND)

    def items(self, project: Project, among: list[int] | None = None) -> QuerySet[Item]:
        """Return those with it in their gold or a current answer, less examples and exclusions."""
        answers = Answer.objects.filter(
            question=self.question.id,
            value__isnull=False,
            assignment__status=Assignment.Status.ANSWERED,
            assignment__kind__in=Assignment.KINDS_FOR_GOLD,
            assignment__round=F("assignment__item__round"),
        )
        # Any other gold is one of the answers.
        by_hand = self._by_hand(project)
        if wanted := {*self.label_ids}:
            stored = stored_labels(project, self.question).items()
            ids = [id for id, labels in stored if wanted.intersection(labels)]
            answers, by_hand = answers.filter(value__in=ids), by_hand.filter(value__in=ids)
        if among:
            # Given their ids, the database looks the answers up and does not read them all.
            own = Assignment.objects.filter(item__in=sql.listed(among)).values_list("id", flat=True)
            answers = answers.filter(assignment__in=sql.listed([*own] or [0]))
            by_hand = by_hand.filter(item__in=sql.listed(among))
        else:
            answers = answers.filter(assignment__member__in=project.members.all())
        item_ids = answers.values("assignment__item").union(by_hand.values("item"))
        found = project.items.filter(id__in=item_ids, public=False)
        return found.exclude(state=Item.State.EXCLUDED)


def code_again(
    project: Project, *, label: str = "", question: str | None = None, name: str, by: Member | None
) -> tuple[Round, int]:
    """Begin a round on the items under a label, or on all that have an answer to a question.

    Return the round and its number of items. Their answers stay with the earlier round, and gold
    that was set by hand for other questions stands.
    """
    recoding = Recoding.named(project, question, label)
    items, what = recoding.items(project), label
    if not (label and project.codebook.is_plain):
        what = f"{recoding.question.name}: {label}".removesuffix(": ")
    count = items.count()
    ids = [] if is_large("code_again", count) else list(items.values_list("id", flat=True))
    if not count:
        raise InputError(f'No item is under "{what}", so none can be coded again.', field="label")
    with locked(project):
        if project.rounds.filter(sending__isnull=False).exists():
            raise ConflictError("The last round's items are still being sent: try again shortly.")
        number = next_number(project)
        round = project.rounds.create(
            number=number,
            version=project.version,
            name=name or f"{what} again"[:200],
            sending={"question": recoding.question.id, "labels": recoding.label_ids},
        )
        detail = f"Sent {counted(count, 'item')} under “{what}” for coding again in round {number}"
        audit.record(project, "codebook", detail, by=by)
        if not want_if_large(project, "code_again", count):
            _send_back(round, recoding.question, ids)
    return round, count


def code_again_job(job: Job) -> None:
    assert job.project
    for round in job.project.rounds.filter(sending__isnull=False):
        assert round.sending
        question = job.project.codebook.by_id[round.sending["question"]]
        recoding = Recoding(question, round.sending["labels"])
        ids = sorted(recoding.items(job.project).values_list("id", flat=True))
        _send_back(round, recoding.question, ids, job.show_progress)


def _send_back(
    round: Round, question: Question, ids: list[int], progress: Progress = no_progress
) -> None:
    project, size = round.project, batch_size(round.project)
    for number, batch in enumerate(sql.batches(ids, size)):
        with locked(project):
            waiting = Item.objects.filter(id__in=sql.listed(batch), round__lt=round.number)
            if batch := list(waiting.values_list("id", flat=True)):
                waiting.update(round=round.number, min_answers=0)
                release(project, item__in=sql.listed(batch))
                opened = [NewGold(id, question.id, Item.State.OPEN) for id in batch]
                write_gold(project, opened, "gold", "answers")
                rewind_everyone(project)
        progress("Sending items back", number * size / len(ids))
    with locked(project):
        round.sending = None
        round.save(update_fields=["sending"])
