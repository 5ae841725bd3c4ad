"""The suggestion that goes with an item, and the record that it was sent."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple

from annotation.codebook import Question
from annotation.codebook.values import from_key
from annotation.db import sql
from annotation.models import Project


class Offer(NamedTuple):
    # By question id, the values that are suggested in full.
    value_ids: dict[int, int]
    # What the annotator is sent.
    sent: dict[str, Any]


def find_offer(project: Project, item_id: int, ask: Collection[int] | None) -> Offer | None:
    """Return what is suggested for the item's questions in `ask`, or for all of them."""
    codebook, value_ids, sent = project.codebook, dict[int, int](), {}
    for id, value_id, key, partial, confidence, source in sql.rows(
        'SELECT s.question, s.value_id, v."key", s.partial, s.confidence, s.source '
        "FROM annotation_suggestion s LEFT JOIN annotation_value v ON v.id = s.value_id "
        # Copies loaded later can have made the text blind, and the suggestion is theirs too.
        "WHERE s.item_id = %s AND NOT EXISTS (SELECT 1 FROM annotation_item i "
        "JOIN annotation_item twin ON twin.project_id = i.project_id "
        "AND twin.fingerprint = i.fingerprint AND twin.blind = TRUE WHERE i.id = s.item_id)",
        [item_id],
    ):
        question = codebook.by_id.get(id) if ask is None or id in ask else None
        if question and (offered := _describe_labels(question, key, partial)):
            sent[question.name] = {"confidence": confidence, "source": source, **offered}
            value_ids |= {id: value_id} if value_id else {}
    if not sent:
        return None
    return Offer(value_ids, next(iter(sent.values())) if codebook.is_plain else {"questions": sent})


def record_offer(project: Project, assignment_id: int, offer: Offer) -> None:
    """Store the values that were suggested. The caller marks the assignment as assisted."""
    sql.insert_rows(
        "annotation_answer (assignment_id, question, suggested_id)",
        [(assignment_id, *pair) for pair in offer.value_ids.items()],
        "ON CONFLICT (assignment_id, question) DO UPDATE SET suggested_id = excluded.suggested_id",
    )
    if not project.model_influenced:
        project.model_influenced = True
        project.save(update_fields=["model_influenced"])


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
