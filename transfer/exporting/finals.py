"""Each item's final value for every question, with where it came from or why there is none."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from annotation.codebook import CANNOT_TELL, Codebook, Question, Value
from annotation.codebook.values import from_key, to_cell
from annotation.db import sql
from annotation.models import Item, Project
from goldstandard.releases.gold_rows import gold_values
from transfer.exporting.answers import COUNTED_KINDS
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
        notes, predicted = _notes(codebook, ids), predictions.of(ids) if predictions else {}
        decided = [id for id, _, packed, *_ in items if f'"{State.DECIDED}"' in (packed or "")]
        # These also say whether a decision was made in bulk, and how.
        origins = gold_values(project, decided) if decided else {}
        for id, state, packed, *item in items:
            known = notes.get(id, {})
            for question, source, key in unpack_rows(packed):
                if key is None:
                    known[question] = Final(None, source)
                elif (value := value_of(question, key)) == CANNOT_TELL:
                    known[question] = _CANNOT_TELL
                else:
                    origin = origins[id][question].origin if id in origins else source
                    known[question] = Final(value, origin)
            yield item, _completed(codebook, state, known, predicted.get(id, {}))


def _completed(
    codebook: Codebook, state: str, known: dict[int, Final], predicted: Mapping[int, ModelValue]
) -> dict[int, Final]:
    """Add a final for each question without gold. Earlier ones decide which later ones apply."""
    if state == State.EXCLUDED:
        return dict.fromkeys(codebook.by_id, _EXCLUDED)
    for question in codebook.questions:
        if question.id not in known:
            known[question.id] = _without_gold(question, state, known, predicted.get(question.id))
    return known


def _without_gold(
    question: Question, state: str, earlier: dict[int, Final], predicted: ModelValue | None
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
    if state != State.OPEN and not question.required:
        return _LEFT_EMPTY
    if predicted and predicted.value != CANNOT_TELL:
        return Final(predicted.value, "model")
    return _OPEN


def _notes(codebook: Codebook, item_ids: list[int]) -> dict[int, dict[int, Final]]:
    """Return, by item and question id, all that annotators wrote, each one's on a new line."""
    questions = [one.id for one in codebook.questions if one.kind == "text"]
    if not questions:
        return {}
    written: dict[tuple[int, int], dict[int, Any]] = defaultdict(dict)
    for item, question, member, key in sql.rows(
        'SELECT a.item_id, x.question, a.member_id, v."key" FROM annotation_assignment a '
        "JOIN annotation_answer x ON x.assignment_id = a.id "
        "JOIN annotation_value v ON v.id = x.value_id "
        f"WHERE a.item_id IN ({sql.marks(item_ids)}) AND x.question IN ({sql.marks(questions)}) "
        "AND a.kind IN (%s, %s) AND a.status = 'answered' ORDER BY a.item_id, a.round, a.id",
        [*item_ids, *questions, *COUNTED_KINDS],
    ):
        asked = codebook.by_id[question]
        written[item, question][member] = to_cell(asked, from_key(asked, key))
    notes: dict[int, dict[int, Final]] = defaultdict(dict)
    for (item, question), texts in written.items():
        notes[item][question] = Final("\n".join(dict.fromkeys(texts.values())), "annotators")
    return notes
