"""What a curator can do to an item. Each outcome is logged, and can be undone."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q

from annotation import audit
from annotation.answers import exposure
from annotation.answers.gold import settle
from annotation.answers.values import store_values
from annotation.codebook import Codebook, Question
from annotation.codebook.codebook import Values
from annotation.codebook.sent_answers import by_question
from annotation.codebook.values import from_key
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.models import Assignment, Item, Member, Project, Role
from goldstandard.decisions import examples
from goldstandard.decisions.log import (
    ItemRecord,
    find_newest_revisions,
    read_records,
    with_dependents,
)
from goldstandard.decisions.rulings import apply_decisions, draft_decision, revert_decisions
from goldstandard.models import Claim, Decision

Outcome, State = Decision.Outcome, Item.State
MAX_NOTE = 2_000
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
    question: Question | None = None,
    answers: Mapping[str, Any] | None = None,
    outcome: str = Outcome.GOLD,
    reason: str = "",
    note: str = "",
    replaces: int | None = None,
    revision: int | None = None,
    key: str | None = None,
) -> Decision:
    """Make gold of `answers` by question name, or of one question's `labels`.

    The other outcomes take the whole item, but for an example, which is gold too.
    `replaces` is the id of the newest decision that the curator was shown, or 0 if they were shown
    none. Without it, only their own can be replaced. `revision` is the newest revision that they
    were shown. A `key` that was sent before stores nothing.
    """
    _check_remarks(reason, note)
    project = member.project
    with locked(project, member):
        if key and (sent_before := Decision.objects.filter(author=member, key=key).first()):
            return sent_before
        item, codebook = find_item(project, item_id), project.codebook
        record = read_records([item])[item.pk]
        sets_gold = outcome in (Outcome.GOLD, Outcome.EXAMPLE)
        values = _read_values(codebook, item, labels, question, answers) if sets_gold else {}
        gold = _foresee_gold(codebook, record, values)
        dropped = with_dependents(codebook, values) - gold.keys()
        _check_seen(member, record, {*values, *dropped} or codebook.by_id, replaces=replaces)
        newest = find_newest_revisions([item.pk]).get(item.pk)
        if revision is not None and revision != (newest or 0):
            raise ConflictError(
                "This item's answers have changed since you saw them.", field="revision"
            )
        _check_asked(codebook, values, gold)
        exposure.reveal(member, [item.pk])
        decision = draft_decision(
            project, item, outcome, author=member, revision_id=newest, key=key or None
        )
        decision.reason, decision.note = reason, note.strip()
        if outcome == Outcome.MORE:
            _ask_for_more(project, item)
            decision.save()
        else:
            apply_decisions(project, [(decision, store_values(project, values))])
        if outcome == Outcome.EXAMPLE:
            decision.version = examples.publish_example(member, item, values)
            decision.save(update_fields=["version"])
        Claim.objects.filter(item=item).delete()
        audit.record(project, "gold", _summarise(decision), by=member)
        return decision


def undo(member: Member, *, decision_id: int) -> Decision:
    """Put all that a decision changed back as it was."""
    project = member.project
    with locked(project):
        decision = project.decisions.select_related("item").filter(pk=decision_id).first()
        if decision is None:
            raise InputError(f"This project has no decision {decision_id}.", field="decision")
        if decision.undone_at:
            return decision
        if not revert_decisions(project, [decision]):
            raise ConflictError(
                "This item has been decided again or sent for coding again since. "
                "Only the decision in force can be undone."
            )
        if decision.outcome == Outcome.EXAMPLE:
            examples.withdraw_example(member, added_in=decision.version)
        audit.record(project, "gold", f"Undid: {_summarise(decision)}", by=member)
        return decision


def find_item(project: Project, item_id: int) -> Item:
    item = project.items.filter(pk=item_id).first()
    if item is None:
        raise InputError(f"This project has no item {item_id}.", field="item")
    return item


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


def _read_values(
    codebook: Codebook,
    item: Item,
    labels: Sequence[str] | None,
    question: Question | None,
    answers: Mapping[str, Any] | None,
) -> Values:
    if question and labels is not None and answers is None:
        answers, labels = {question.name: list(labels)}, None
    values = codebook.parse(by_question(codebook, labels=labels, answers=answers), text=item.text)
    if not values:
        needed = "its labels" if codebook.is_plain else "an answer to at least one question"
        raise InputError(f"A decision needs {needed}.", field=codebook.answer_field)
    return values


def _foresee_gold(codebook: Codebook, record: ItemRecord, values: Values) -> Values:
    """Return the item's gold with these values, less the questions that it would not ask."""
    keys, gold = record.gold_keys, Values()
    for question in codebook.in_use:
        if not codebook.asks(question, gold):
            continue
        if question.id in values:
            gold[question.id] = values[question.id]
        elif question.id in keys:
            gold[question.id] = from_key(question, keys[question.id])
    return gold


def _check_asked(codebook: Codebook, values: Values, gold: Values) -> None:
    for question in codebook.in_use:
        if question.id in values and question.id not in gold:
            raise InputError(
                f'"{question.name}" is asked only if {codebook.condition_in_words(question)}, '
                "which is not this item's gold.",
                field="answers",
            )


def _check_seen(
    member: Member, record: ItemRecord, question_ids: Collection[int], *, replaces: int | None
) -> None:
    """Refuse to overrule a decision on these questions that the curator was not shown."""
    standing = record.find_standing(question_ids)
    if replaces is None:
        unseen = [one for one in standing if one.author_id != member.pk]
    elif any(one.pk == replaces for one in record.find_standing(record.golds)):
        unseen = [one for one in standing if one.pk > replaces]
    else:
        unseen = standing
    if not unseen:
        return
    first, did = unseen[0], _DID[unseen[0].outcome]
    codebook = member.project.codebook
    if first.outcome == Outcome.GOLD and not codebook.is_plain:
        ruled = {one.question for one in first.rulings.all() if one.value_id} & {*question_ids}
        did = "decided " + " and ".join(f'"{q.name}"' for q in codebook.questions if q.id in ruled)
    if first.author_id == member.pk:
        news = f"You {did} meanwhile, on another page"
    else:
        news = f"{first.author or 'Another curator'} got there first, and {did}"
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
        set_aside=False,
        user__isnull=False,
    )
    if not others.exists():
        raise InputError("Nobody is left to ask: every annotator has answered or seen this item.")
    Item.objects.filter(pk=item.pk).update(min_answers=item.answer_count + 1)
    settle(project, [item.pk])


def _summarise(decision: Decision) -> str:
    """Return a line for the audit log, without values: its reader may yet be given the item."""
    return f"{decision.get_outcome_display()}: item {decision.item.key}"
