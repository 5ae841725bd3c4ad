"""A curator's look at the predictions, and the corrections that turn them into gold."""

from collections.abc import Sequence
from types import EllipsisType
from typing import Any

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When

from annotation.answers import exposure
from annotation.answers.model_labels import standing_labels
from annotation.answers.reader import gold_keys, gold_of
from annotation.answers.values import key_to_json, stored_labels
from annotation.codebook import CANNOT_TELL, CANNOT_TELL_NAME, NONE_APPLIES, Question
from annotation.codebook.groups import labels_under
from annotation.db.locks import locked
from annotation.errors import ConflictError
from annotation.items.conditions import sets_holding
from annotation.models import Item, Member, Project
from classifier.llm.provenance import is_sealed
from classifier.models import Correction, Prediction, Predictor
from classifier.predictions.confidence import confidence_of, second_opinion
from classifier.predictions.reader import (
    abstention_ids,
    names_by_level,
    not_ruled_out,
    values_meeting,
)
from classifier.predictions.sources import all_models_in_use, companions
from classifier.raters.questions import conditions_of, filters_of
from goldstandard.decisions.log import find_replaceable
from goldstandard.decisions.outcomes import decide, find_item
from goldstandard.models import Decision


def select_predictions(
    project: Project, model: Predictor, *, label: str = "", with_gold: bool = True
) -> QuerySet[Prediction]:
    """Select the model's predictions, where its question is asked.

    An item's gold for a filter says whether it is, and otherwise the filter's prediction does.
    """
    question = model.asked
    # Through `model.predictions`, a caller's `only` would cost a query for each row.
    found = Prediction.objects.filter(predictor=model)
    if model.is_language_model:
        found = found.exclude(is_sealed(model, item="item"))
    if question.ask_if:
        by_model = not_ruled_out(project, question, companions(project, model), item="item")
        by_gold, against = _asked_by_gold(project, question)
        found = found.filter(by_gold | by_model if by_model else Q()).exclude(against)
    if label:
        special = {NONE_APPLIES: frozenset[int](), CANNOT_TELL_NAME: frozenset(CANNOT_TELL)}
        ids = special[label] if label in special else labels_under(question, label)
        found = found.filter(value__in=sets_holding(stored_labels(project, question), ids))
    if with_gold:
        return found
    has_gold = Exists(gold_of(project, question).filter(item=OuterRef("item")))
    return found.filter(~has_gold).exclude(item__state=Item.State.EXCLUDED)


def least_sure_first(model: Predictor, found: QuerySet[Prediction]) -> QuerySet[Prediction]:
    """Order them. An outside model's abstentions come first, and it may give no confidence."""
    if not model.is_outside:
        return found.order_by("confidence", "item")
    abstains = Q(value__in=abstention_ids(model.project, model.asked))
    sureness = Case(When(abstains, then=-1.0), default=confidence_of(second_opinion(model)))
    return found.alias(sureness=sureness).order_by("sureness", "item")


def count_by_question(project: Project) -> dict[str, dict[str, Any]]:
    """Return, by question name, the `model` in use and the `count` of its predictions."""
    in_use, found = all_models_in_use(project), {}
    for question in project.codebook.with_labels:
        model = next(iter(in_use.get(question.id, ())), None)
        count = model.prediction_count if model else 0
        if model and question.ask_if:
            count = select_predictions(project, model).count()
        found[question.name] = {"model": model and model.name, "count": count}
    return found


def _asked_by_gold(project: Project, question: Question) -> tuple[Q, Q]:
    """Return two conditions: that gold leads to the question, and that gold rules it out."""
    codebook, leads, rules_out = project.codebook, Q(), Q()
    for condition in conditions_of(codebook, question):
        gold = gold_of(project, codebook.by_id[condition.question]).filter(item=OuterRef("item"))
        leading_on = values_meeting(project, condition)
        leads &= Q(Exists(gold.filter(value__in=leading_on)))
        rules_out |= Q(Exists(gold.exclude(value__in=leading_on)))
    return leads, rules_out


def show_predictions(
    member: Member, question: Question, page: Sequence[Prediction], *, reveal: bool = False
) -> list[dict[str, Any]]:
    """Return the rows that the member gets to see, and record that they saw them.

    Unless they ask to `reveal` them, it leaves out the items that they may still be given.
    """
    project = member.project
    items = project.items.filter(id__in=[one.item_id for one in page]).select_related("document")
    visible = (items if reveal else items.exclude(exposure.may_still_be_given(member))).in_bulk()
    exposure.reveal(member, list(visible))
    decisions = find_replaceable(list(visible.values()), question)
    answers, gold = stored_labels(project, question), gold_keys(visible)
    accepted = standing_labels(visible)
    rows = []
    for one in page:
        if not (item := visible.get(one.item_id)):
            continue
        answer, keys = answers[one.value_id], gold.get(item.pk, {})
        row = {
            "item": item.pk,
            "key": item.key,
            "text": item.text,
            "target": item.target,
            "document": item.document.name if item.document else None,
            "labels": question.names(answer),
            "confidence": one.confidence,
            "reason": one.reason,
            "abstains": answer == CANNOT_TELL,
            "model_labelled": question.id in accepted.get(item.pk, {}),
            "can_confirm": question.can_choose(answer),
            "gold": key_to_json(question, keys.get(question.id)),
            "decision": _describe(decisions[item.pk]) if item.pk in decisions else None,
        }
        if levels := names_by_level(question, answer):
            row["levels"] = levels
        if waiting := _filters_without_gold(project, question, keys):
            row |= {"can_confirm": False, "needs_gold": waiting}
        rows.append(row)
    return rows


def _filters_without_gold(project: Project, question: Question, keys: dict[int, str]) -> list[str]:
    return [one.name for one in filters_of(project.codebook, question) if one.id not in keys]


def correct_prediction(
    member: Member,
    question: Question,
    *,
    item_id: int,
    labels: Sequence[str],
    replaces: int | None = None,
    gold_seen: Sequence[str] | EllipsisType | None = ...,
) -> Decision:
    """Confirm or change a prediction, which makes it gold. Sent twice, it makes one decision.

    `gold_seen` is the gold that the curator was shown, or None for none. Any other is refused.
    """
    project = member.project
    with locked(project):
        item = find_item(project, item_id)
        gold = key_to_json(question, gold_keys([item.pk]).get(item.pk, {}).get(question.id))
        last = find_replaceable([item], question).get(item.pk)
        is_own_gold = last and last.author_id == member.pk and last.outcome != Decision.Outcome.MORE
        if last and is_own_gold and gold == question.names(question.answer(labels)):
            return last
        if gold_seen is not ... and gold_seen != gold:
            raise ConflictError("This item's gold has changed since you saw it.", field="gold_seen")
        decision = decide(
            member, item_id=item_id, question=question, labels=labels, replaces=replaces
        )
        Correction.objects.get_or_create(item_id=item_id, question=question.id)
    return decision


def _describe(decision: Decision) -> dict[str, Any]:
    author = decision.author.name if decision.author else None
    return {"id": decision.pk, "outcome": decision.outcome, "author": author}
