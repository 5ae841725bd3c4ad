"""The suggestion that goes with an item."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from annotation.codebook import Question
from annotation.codebook.values import from_key
from annotation.db import sql
from annotation.models import Project

COLUMNS = 's.question, s.value_id, v."key", s.partial, s.confidence, s.source'


class Offer(NamedTuple):
    # By question id, the values that are suggested in full.
    value_ids: dict[int, int]
    # What the annotator is sent.
    sent: dict[str, Any]


def joined(condition: str) -> str:
    """Return the joins that give an item `i` its suggestions' `COLUMNS`, on this condition."""
    return (
        f"LEFT JOIN annotation_suggestion s ON {condition} AND s.item_id = i.id "
        # Copies loaded later can have made the text blind, and the suggestion is theirs too.
        "AND (SELECT 1 FROM annotation_item twin WHERE twin.project_id = i.project_id "
        "AND twin.fingerprint = i.fingerprint AND twin.blind = TRUE LIMIT 1) IS NULL "
        "LEFT JOIN annotation_value v ON v.id = s.value_id"
    )


def find_offer(project: Project, item_id: int, ask: Collection[int] | None) -> Offer | None:
    """Return what is suggested for the item's questions in `ask`, or for all of them."""
    query = f"SELECT {COLUMNS} FROM annotation_item i {joined('TRUE')} WHERE i.id = %s"
    return read_offer(project, sql.rows(query, [item_id]), ask)


def read_offer(
    project: Project, rows: Iterable[Sequence[Any]], ask: Collection[int] | None
) -> Offer | None:
    """Return `find_offer` for an item's rows of `COLUMNS`."""
    codebook, value_ids, sent = project.codebook, dict[int, int](), {}
    for id, value_id, key, partial, confidence, source in rows:
        question = codebook.by_id.get(id) if ask is None or id in ask else None
        if question and (offered := _describe_labels(question, key, partial)):
            sent[question.name] = {"confidence": confidence, "source": source, **offered}
            value_ids |= {id: value_id} if value_id else {}
    if not sent:
        return None
    return Offer(value_ids, next(iter(sent.values())) if codebook.is_plain else {"questions": sent})


def _describe_labels(question: Question, key: str | None, partial: str) -> dict[str, Any] | None:
    """Return the labels that are suggested or backed off to, if they still make sense."""
    if question.retired:
        return None
    if key is None:
        coarse = json.loads(partial)
        if question.lacks_valence(question.resolve(coarse["labels"])):
            return None
        return {"labels": [], "partial": coarse | {"labels": question.names(coarse["labels"])}}
    labels = from_key(question, key)
    assert isinstance(labels, tuple)
    return {"labels": question.names(labels)} if question.can_choose(labels) else None
