"""The grounds for doubting gold that still hold."""

from collections.abc import Sequence

from django.db.models import F, FilteredRelation, Q, QuerySet
from django.db.models.lookups import IsNull

from annotation import audit
from annotation.answers.values import key_to_json
from annotation.codebook.values import from_key
from annotation.db.purge import purge
from annotation.errors import InputError
from annotation.words import counted
from goldstandard.decisions.descriptions import describe_record
from goldstandard.decisions.focus import Focus, Payload, reveal_unasked
from goldstandard.decisions.log import ItemRecord, read_records
from goldstandard.decisions.same_values import is_same_value
from goldstandard.models import Suspect

Reason = Suspect.Reason
# These can come by the thousand from one reworded sentence.
DISMISSIBLE = (Reason.REDEFINED, Reason.UNMERGED)
# This ground is read from the gold itself, so it has no rows.
NO_VALENCE, NO_VALENCE_TITLE = "valence", "Its valence is unknown"


def find_suspects(focus: Focus, among: Sequence[int] | None = None) -> QuerySet[Suspect]:
    """Return the grounds that hold, on all items or on those with these ids.

    One lapses when its question is decided or its gold changes, and returns if that is undone.
    """
    # With the project in the query, SQLite would walk all of its suspects to find these few.
    found = (
        focus.project.suspects.all() if among is None else Suspect.objects.filter(item__in=among)
    )
    joined = found.alias(
        own=FilteredRelation("item__golds", condition=Q(item__golds__question=F("question"))),
        twin=FilteredRelation("other__golds", condition=Q(other__golds__question=F("question"))),
    ).alias(twin_gold=F("twin__value"))
    same = is_same_value(focus.project, "gold", "twin_gold")
    return joined.filter(
        Q(own__decided_at=None) | Q(own__decided_at__lte=F("created_at")),
        Q(other=None) | Q(IsNull(F("twin_gold"), False), ~same),
        own__value=F("gold"),
        question__in=focus.question_ids,
    )


def with_details(suspects: QuerySet[Suspect]) -> QuerySet[Suspect]:
    return suspects.select_related("value", "member", "other__document")


def describe_suspects(focus: Focus, suspects: Sequence[Suspect]) -> list[Payload]:
    project, member = focus.project, focus.member
    shown = reveal_unasked(member, (one.other_id for one in suspects if one.other_id))
    others = read_records(one.other for one in suspects if one.other and one.other_id in shown)
    return [
        {
            "item": one.item_id,
            **focus.name_question(one.question),
            "reason": one.reason,
            "title": one.get_reason_display(),
            "score": one.score,
            "note": one.note,
            "annotator": one.member.name if one.member and project.show_names else None,
            "labels": key_to_json(question, one.value.key if one.value else None),
            "other": other and describe_record(Focus(member, question), other),
        }
        for one in suspects
        for question, other in [
            (project.codebook.by_id[one.question], others.get(one.other_id or 0))
        ]
    ]


def describe_unknown_valences(focus: Focus, record: ItemRecord) -> list[Payload]:
    """Return a doubt, in the shape of a suspect, for each of the item's golds without a valence."""
    note = "It became gold before its label took a valence. Choose one, or have it coded again."
    doubt = {"item": record.item.pk, "reason": NO_VALENCE, "title": NO_VALENCE_TITLE, "note": note}
    doubt |= {"score": 1.0, "annotator": None, "labels": None, "other": None}
    keys = record.gold_keys
    return [
        doubt | focus.name_question(question.id)
        for question in focus.questions
        if question.has_valence
        and question.id in keys
        and isinstance(labels := from_key(question, keys[question.id]), tuple)
        and question.lacks_valence(labels)
    ]


def dismiss_suspects(focus: Focus, *, reason: str) -> int:
    """Keep all the gold that a reworded definition, or an undone merge, put in doubt."""
    if reason not in DISMISSIBLE:
        raise InputError(f"Only {' and '.join(DISMISSIBLE)} can be dismissed.", field="reason")
    doubts = focus.project.suspects.filter(reason=reason, question__in=focus.question_ids)
    count = doubts.values("item").distinct().count()
    purge(doubts)
    detail = f"Kept the gold of {counted(count, 'item')} after: {Reason(reason).label.lower()}"
    audit.record(focus.project, "gold", detail, by=focus.member)
    return count
