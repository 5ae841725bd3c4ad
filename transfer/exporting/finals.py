"""Each item's final value for every question, with where it came from or why there is none."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import Count, QuerySet

from annotation.answers.model_labels import standing_labels
from annotation.codebook import CANNOT_TELL, Codebook, Question, Value
from annotation.codebook.values import from_key, to_cell
from annotation.db import sql
from annotation.formats.export_columns import MODEL_LABELLED, PREDICTED
from annotation.models import Answer, Assignment, Item, Project
from goldstandard.releases.gold_rows import gold_values
from transfer.exporting.labels import ModelValue, Predictions, item_pieces
from transfer.exporting.sheets import REMEMBERED, Row, pack_rows, unpack_rows

State = Item.State


class Final(NamedTuple):
    value: Value | None
    source: str


_OPEN = Final(None, State.OPEN.value)
_EXCLUDED = Final(None, State.EXCLUDED.value)
_NOT_ASKED = Final(None, "not asked")
_LEFT_EMPTY = Final(None, "left empty")
_RETIRED = Final(None, "retired")
_CANNOT_TELL = Final(CANNOT_TELL, "cannot tell")
_BY_MODEL = f'"{State.MODEL}"'
# A question with one of these may yet get a value.
_UNSETTLED = (State.OPEN, State.DISPUTED)


def final_values(
    project: Project, predictions: Predictions | None
) -> Iterator[tuple[Row, dict[int, Final]]]:
    """Yield each item's `ITEM_SQL` cells and its finals by question id.

    Predictions, if given, fill the questions that are still open.
    """
    codebook = project.codebook
    value_of = lru_cache(REMEMBERED)(lambda id, key: from_key(codebook.by_id[id], key))
    golds = pack_rows(
        'g.question, g.state, v."key"',
        "annotation_gold g LEFT JOIN annotation_value v ON v.id = g.value_id "
        "WHERE g.item_id = i.id",
    )
    for items in item_pieces(project, "i.state", golds):
        ids = [id for id, *_ in items]
        notes, empty = _notes(codebook, ids), _left_empty(project, ids)
        predicted = predictions.of(ids) if predictions else {}
        decided = [id for id, _, packed, *_ in items if f'"{State.DECIDED}"' in (packed or "")]
        # These also say whether a decision was made in bulk, and how.
        origins = gold_values(project, decided) if decided else {}
        accepted = standing_labels(
            [id for id, _, packed, *_ in items if _BY_MODEL in (packed or "")]
        )
        for id, state, packed, *item in items:
            known = notes.get(id, {})
            for question, source, key in unpack_rows(packed):
                if source == State.MODEL:
                    label = value_of(question, accepted[id][question].key)
                    known[question] = Final(label, MODEL_LABELLED)
                elif key is None:
                    known[question] = Final(None, source)
                elif (value := value_of(question, key)) == CANNOT_TELL:
                    known[question] = _CANNOT_TELL
                else:
                    origin = origins[id][question].origin if id in origins else source
                    known[question] = Final(value, origin)
            if state == State.EXCLUDED:
                known = dict.fromkeys(codebook.by_id, _EXCLUDED)
            # In order, since earlier questions decide which later ones apply.
            for one in codebook.questions:
                if one.id not in known:
                    is_done = state not in (State.OPEN, State.MODEL)
                    is_empty = not one.required and (is_done or (id, one.id) in empty)
                    guess = predicted.get(id, {}).get(one.id)
                    known[one.id] = _without_gold(one, known, guess, is_left_empty=is_empty)
            yield item, known


def _without_gold(
    question: Question, earlier: dict[int, Final], guess: ModelValue | None, *, is_left_empty: bool
) -> Final:
    if question.retired:
        return _RETIRED
    unmet = [
        earlier[one.question].source
        for one in question.ask_if
        if not one.is_met(earlier[one.question].value)
    ]
    if unmet:
        return _OPEN if all(source in _UNSETTLED for source in unmet) else _NOT_ASKED
    if is_left_empty:
        return _LEFT_EMPTY
    return Final(guess.value, PREDICTED) if guess and guess.value != CANNOT_TELL else _OPEN


def _left_empty(project: Project, item_ids: list[int]) -> set[tuple[int, int]]:
    """Return the pairs of an item and an optional question that enough people have left empty."""
    optional = [one.id for one in project.codebook.in_use if not one.required]
    blanks = _answers(item_ids, optional).filter(value=None, changed_at__isnull=False)
    counted = blanks.values_list("assignment__item", "question").annotate(count=Count("id"))
    return {(item, id) for item, id, count in counted if count >= project.per_item}


def _notes(codebook: Codebook, item_ids: list[int]) -> dict[int, dict[int, Final]]:
    """Return, by item and question id, all that annotators wrote, each one's on a new line."""
    texts = [one.id for one in codebook.questions if one.kind == "text"]
    given = (
        _answers(item_ids, texts).exclude(value=None).order_by("assignment__round", "assignment")
    )
    written: dict[tuple[int, int], dict[int, str]] = defaultdict(dict)
    for item, id, member, key in given.values_list(
        "assignment__item", "question", "assignment__member", "value__key"
    ):
        written[item, id][member] = to_cell(codebook.by_id[id], from_key(codebook.by_id[id], key))
    notes: dict[int, dict[int, Final]] = defaultdict(dict)
    for (item, id), by_member in written.items():
        notes[item][id] = Final("\n".join(dict.fromkeys(by_member.values())), "annotators")
    return notes


def _answers(item_ids: list[int], question_ids: list[int]) -> QuerySet[Any]:
    """Select the answers that count for gold. With no questions, the database is not asked."""
    return Answer.objects.filter(
        question__in=question_ids,
        assignment__item__in=sql.listed(item_ids),
        assignment__kind__in=Assignment.KINDS_FOR_GOLD,
        assignment__status=Assignment.Status.ANSWERED,
    )
