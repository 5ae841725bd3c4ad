"""Reading the log: which decisions are in force, and which can still be undone."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from django.db.models import Exists, F, Max, OuterRef, Prefetch, Q, QuerySet

from annotation.answers.gold_rules import SET_BY_HAND
from annotation.codebook import Codebook, Question
from annotation.models import Assignment, Gold, Item, Project, Revision
from goldstandard.models import Decision, Ruling

Outcome, State = Decision.Outcome, Item.State


@dataclass
class ItemRecord:
    """An item with its gold by question id, and its decisions that are not undone, newest first."""

    item: Item
    golds: dict[int, Gold] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)

    @property
    def gold_keys(self) -> dict[int, str]:
        return {id: gold.value.key for id, gold in self.golds.items() if gold.value}

    @property
    def request(self) -> Decision | None:
        """The request for one more answer that nobody has met yet."""
        if self.item.answer_count >= self.item.min_answers:
            return None
        return next((one for one in self.decisions if one.outcome == Outcome.MORE), None)

    def state_of(self, question_id: int) -> str:
        return self.golds[question_id].state if question_id in self.golds else State.OPEN.value

    def find_in_force(self, question_ids: Iterable[int]) -> list[Decision]:
        """Return the decisions behind these questions' gold or exclusion, newest first."""
        found = {self._find_behind(id) for id in question_ids}
        return [one for one in self.decisions if one in found]

    def find_standing(self, question_ids: Iterable[int]) -> list[Decision]:
        """Return what a new decision on these questions would overrule, newest first."""
        found = {*self.find_in_force(question_ids), self.request}
        return [one for one in self.decisions if one in found]

    def can_undo(self, decision: Decision, codebook: Codebook) -> bool:
        """Whether all that the decision changed is still as it left it."""
        if decision not in self.decisions:
            return False
        place = self.decisions.index(decision)
        decision, later = self.decisions[place], self.decisions[:place]
        rulings = decision.rulings.all()
        reach = with_dependents(codebook, {one.question for one in rulings})
        for other in later:
            touched = {one.question for one in other.rulings.all()}
            if _is_about_whole_item(decision) or _is_about_whole_item(other) or touched & reach:
                return False
        if decision.outcome == Outcome.EXCLUDE:
            return self.item.state == State.EXCLUDED
        named = {one.question for one in rulings if one.value_id}
        loaded_since = any(
            gold.state in SET_BY_HAND and gold.decided_at and gold.decided_at > decision.created_at
            for id, gold in self.golds.items()
            if id in reach - named
        )
        return not loaded_since and all(self.state_of(id) == State.DECIDED for id in named)

    def _find_behind(self, question_id: int) -> Decision | None:
        state = self.state_of(question_id)
        for decision in self.decisions if state in (State.DECIDED, State.EXCLUDED) else ():
            if decision.outcome == Outcome.EXCLUDE:
                return decision if state == State.EXCLUDED else None
            for ruling in decision.rulings.all():
                if ruling.question == question_id:
                    return decision if ruling.value_id and state == State.DECIDED else None
        return None


def read_records(items: Iterable[Item]) -> dict[int, ItemRecord]:
    """Return the record of each item by its id, from three statements."""
    records = {item.pk: ItemRecord(item) for item in items}
    for gold in Gold.objects.filter(item__in=records).select_related("value"):
        records[gold.item_id].golds[gold.question] = gold
    live = Decision.objects.filter(item__in=records, undone_at=None).order_by("-id")
    for decision in _with_details(live):
        records[decision.item_id].decisions.append(decision)
    return records


def list_decisions(project: Project, question: Question | None = None) -> QuerySet[Decision]:
    """Return the log. A question's has the exclusions and requests too, which are about all."""
    found = _with_details(project.decisions.select_related("item__document"))
    if question is None:
        return found
    ruled = Ruling.objects.filter(decision=OuterRef("pk"), question=question.id)
    return found.filter(Q(outcome__in=[Outcome.MORE, Outcome.EXCLUDE]) | Exists(ruled))


def find_replaceable(
    items: Sequence[Item], question: Question | None = None
) -> dict[int, Decision]:
    """Return, by item id, the decision whose id a new one must give as `replaces`."""
    return {
        id: standing[0]
        for id, record in read_records(items).items()
        if (standing := record.find_standing([question.id] if question else record.golds))
    }


def find_undoable(project: Project, decisions: Sequence[Decision]) -> set[int]:
    """Return the ids of those that can be undone. Select `item` with them."""
    records = read_records(one.item for one in decisions)
    return {one.pk for one in decisions if records[one.item_id].can_undo(one, project.codebook)}


def find_newest_revisions(item_ids: Sequence[int]) -> dict[int, int]:
    """Return, by item id, the id of the last save among the answers that its gold rests on."""
    revisions = Revision.objects.filter(
        assignment__item__in=item_ids,
        assignment__round=F("assignment__item__round"),
        assignment__kind__in=Assignment.KINDS_FOR_GOLD,
        answers__isnull=False,
    )
    return dict(revisions.values_list("assignment__item").annotate(Max("id")))


def with_dependents(codebook: Codebook, question_ids: Collection[int]) -> set[int]:
    """Return these questions and all that are asked because of them, directly or not."""
    found = {*question_ids}
    for question in codebook.questions:
        if any(condition.question in found for condition in question.ask_if):
            found.add(question.id)
    return found


def _with_details(decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    rulings = Prefetch("rulings", Ruling.objects.select_related("value"))
    return decisions.select_related("author", "batch").prefetch_related(rulings)


def _is_about_whole_item(decision: Decision) -> bool:
    let_in_again = any(one.previous_state == State.EXCLUDED for one in decision.rulings.all())
    return let_in_again or decision.outcome in (Outcome.MORE, Outcome.EXCLUDE)
