"""What a curator can do to an item. Each outcome is logged, and can be undone."""

from collections.abc import Iterable, Sequence

from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation import audit, label_sets
from annotation.answers import exposure
from annotation.answers.gold import NewGold, set_by_hand, settle, write_gold
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.models import Assignment, Item, Member, Project, Revision, Role
from goldstandard.decisions import examples
from goldstandard.models import Claim, Decision

Outcome, State = Decision.Outcome, Item.State
MAX_NOTE = 2_000
RELATED = ("author", "batch", "label_set")
# The state in which an outcome leaves an item for as long as it is in force.
STATE_AFTER = {
    Outcome.GOLD.value: State.DECIDED,
    Outcome.EXAMPLE.value: State.DECIDED,
    Outcome.EXCLUDE.value: State.EXCLUDED,
}
_DID = {
    Outcome.GOLD.value: "decided this item",
    Outcome.EXAMPLE.value: "made this item an example",
    Outcome.EXCLUDE.value: "excluded this item",
    Outcome.MORE.value: "asked for one more answer",
}


def decide(
    member: Member,
    *,
    item_id: int,
    labels: Sequence[str] | None = None,
    outcome: str = Outcome.GOLD,
    reason: str = "",
    note: str = "",
    replaces: int | None = None,
    revision: int | None = None,
    key: str | None = None,
) -> Decision:
    """Make these label names the item's gold, or take another outcome.

    `replaces` is the id of the decision that the curator was shown (see `to_replace`), or 0 if
    they were shown none. Without it, only their own can be replaced. `revision` is the newest
    revision that they were shown. A `key` that was sent before stores nothing.
    """
    _check_remarks(reason, note)
    project = member.project
    with locked(project, member):
        if key and (sent_before := Decision.objects.filter(author=member, key=key).first()):
            return sent_before
        item = find_item(project, item_id)
        newest = newest_revisions([item.pk]).get(item.pk)
        _check_unchanged(member, item, replaces=replaces)
        if revision is not None and revision != (newest or 0):
            raise ConflictError(
                "This item's answers have changed since you saw them.", field="revision"
            )
        exposure.reveal(member, [item.pk])
        decision = entry(project, item, outcome, author=member, revision_id=newest, key=key or None)
        decision.reason, decision.note = reason, note.strip()
        if outcome == Outcome.MORE:
            _ask_for_more(project, item)
        elif outcome == Outcome.EXCLUDE:
            set_by_hand(project, [item.pk], state=State.EXCLUDED)
        else:
            if labels is None:
                raise InputError("A decision needs its labels.", field="labels")
            answer = project.codebook.question().answer(labels)
            decision.label_set_id = label_sets.store(project, answer)
            set_by_hand(project, [item.pk], state=State.DECIDED, gold=answer)
            if outcome == Outcome.EXAMPLE:
                decision.version = examples.add(member, item, answer)
        decision.save()
        Claim.objects.filter(item=item).delete()
        audit.record(project, "gold", _summary(decision, item), by=member)
        return decision


def undo(member: Member, *, decision_id: int) -> Decision:
    """Put an item back as it was before its latest decision."""
    project = member.project
    with locked(project):
        decision = project.decisions.select_related("item").filter(pk=decision_id).first()
        if decision is None:
            raise InputError(f"This project has no decision {decision_id}.", field="decision")
        if decision.undone_at:
            return decision
        if not revert(project, [decision]):
            raise ConflictError(
                "This item has been decided again or sent for coding again since. "
                "Only the decision in force can be undone."
            )
        if decision.outcome == Outcome.EXAMPLE:
            examples.withdraw(member, added_in=decision.version)
        audit.record(project, "gold", f"Undid: {_summary(decision, decision.item)}", by=member)
        return decision


def revert(project: Project, decisions: Sequence[Decision]) -> int:
    """Undo those that nothing has followed, and give their number. The caller holds the lock."""
    ids = undoable(decisions)
    undone = [one for one in decisions if one.pk in ids]
    sql.execute_many(
        "UPDATE annotation_item SET min_answers = %s WHERE id = %s",
        # A new round drops the requests for more answers, and undoing one must not revive others.
        [(min(one.previous_min_answers, one.item.min_answers), one.item_id) for one in undone],
    )
    now = timezone.now()
    Decision.objects.filter(id__in=[one.pk for one in undone]).update(undone_at=now)
    for one in undone:
        one.undone_at = now
    before = [
        NewGold(one.item_id, one.previous_state, one.previous_gold_id, one.previous_decided_at)
        for one in undone
        if one.outcome in STATE_AFTER
    ]
    write_gold(project, before, "gold", others=[one.item_id for one in undone])
    return len(undone)


def can_be_undone() -> Q:
    """True of an item's latest decision, for as long as the item is as that decision left it."""
    later = Decision.objects.filter(item=OuterRef("item"), undone_at=None, id__gt=OuterRef("id"))
    as_left = Q(outcome=Outcome.MORE)
    for outcome, state in STATE_AFTER.items():
        as_left |= Q(outcome=outcome, item__state=state)
    return Q(as_left, ~Exists(later), undone_at=None)


def undoable(decisions: Iterable[Decision]) -> set[int]:
    """The ids of those that can be undone."""
    found = Decision.objects.filter(can_be_undone(), id__in=[one.pk for one in decisions])
    return set(found.values_list("id", flat=True))


def to_replace(items: Sequence[Item]) -> dict[int, Decision]:
    """By item id, what a new decision would overrule: the one in force, or a later request."""
    standing = [*in_force(items).values(), *open_requests(items).values()]
    return {one.item_id: one for one in sorted(standing, key=lambda one: one.pk)}


def open_requests(items: Iterable[Item]) -> dict[int, Decision]:
    """By item id, the request for one more answer that nobody has met yet."""
    waiting = [item.pk for item in items if item.answer_count < item.min_answers]
    live = Decision.objects.filter(item__in=waiting, undone_at=None, outcome=Outcome.MORE)
    return {one.item_id: one for one in live.select_related(*RELATED).order_by("id")}


def in_force(items: Iterable[Item]) -> dict[int, Decision]:
    """By item id, the decision to which an item owes its gold or its exclusion."""
    states = {item.pk: item.state for item in items if item.state in STATE_AFTER.values()}
    live = Decision.objects.filter(item__in=states, undone_at=None, outcome__in=STATE_AFTER)
    latest = {one.item_id: one for one in live.select_related(*RELATED).order_by("id")}
    return {id: one for id, one in latest.items() if STATE_AFTER[one.outcome] == states[id]}


def log(project: Project) -> QuerySet[Decision]:
    return project.decisions.select_related(*RELATED, "item__document")


def entry(project: Project, item: Item, outcome: str, **fields: object) -> Decision:
    """An unsaved line for the log, which remembers how the item stands now."""
    return Decision(
        project=project,
        item=item,
        outcome=outcome,
        version=project.version,
        previous_state=item.state,
        previous_gold_id=item.gold_id,
        previous_decided_at=item.decided_at,
        previous_min_answers=item.min_answers,
        **fields,
    )


def find_item(project: Project, item_id: int) -> Item:
    item = project.items.filter(pk=item_id).first()
    if item is None:
        raise InputError(f"This project has no item {item_id}.", field="item")
    return item


def newest_revisions(item_ids: Sequence[int]) -> dict[int, int]:
    revisions = Revision.objects.filter(
        assignment__item__in=item_ids,
        assignment__round=F("assignment__item__round"),
        assignment__kind__in=Assignment.KINDS_FOR_GOLD,
        label_set__isnull=False,
    )
    return dict(revisions.values_list("assignment__item").annotate(Max("id")))


def check_note(note: str) -> None:
    if len(note) > MAX_NOTE:
        raise InputError(f"A note can have at most {MAX_NOTE:,} characters.", field="note")
    if "\0" in note:
        raise InputError("A note cannot hold a NUL character.", field="note")


def _check_remarks(reason: str, note: str) -> None:
    if reason and reason not in Decision.Reason.values:
        choices = ", ".join(Decision.Reason.values)
        raise InputError(f"The reason must be one of {choices}.", field="reason")
    check_note(note)


def _check_unchanged(member: Member, item: Item, *, replaces: int | None) -> None:
    first = to_replace([item]).get(item.pk)
    if first is None or first.pk == replaces:
        return
    did = _DID[first.outcome]
    if first.author_id != member.pk:
        news = f"{first.author or 'Another curator'} got there first, and {did}"
    elif replaces is not None:
        news = f"You {did} meanwhile, on another page"
    else:
        return
    raise ConflictError(f"{news}. Look at the item again before you decide.", field="replaces")


def _ask_for_more(project: Project, item: Item) -> None:
    if item.state == State.EXCLUDED or item.public:
        raise InputError("Excluded items and guideline examples are not given to annotators.")
    had_it = item.assignments.filter(member=OuterRef("pk"), round=item.round).exclude(
        status__in=[Assignment.Status.RELEASED, Assignment.Status.HELD]
    )
    others = project.members.filter(
        Q(role=Role.ANNOTATOR) | Q(annotates=True),
        ~Exists(had_it),
        status=Member.Status.ACTIVE,
        user__isnull=False,
    )
    if not others.exists():
        raise InputError("Nobody is left to ask: every annotator has answered or seen this item.")
    Item.objects.filter(pk=item.pk).update(min_answers=item.answer_count + 1)
    settle(project, [item.pk])


def _summary(decision: Decision, item: Item) -> str:
    """It leaves the labels out, because whoever reads the audit log may yet be given the item."""
    return f"{decision.get_outcome_display()}: item {item.key}"
