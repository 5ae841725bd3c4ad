"""Finding items, and reading what a member may be shown of their answers."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from annotation.answers.exposure import may_still_be_given, names_shown, reveal
from annotation.answers.model_labels import StandingLabel, standing_labels
from annotation.answers.reader import answer_keys, gold_keys
from annotation.answers.values import key_to_json, keys_to_json
from annotation.codebook import Question
from annotation.codebook.passage_values import PassageList
from annotation.codebook.values import Given
from annotation.items.filters import ItemFilters, LeftOut, count_left_out, narrow
from annotation.models import Assignment, Gold, Item, Member, Project, Revision
from annotation.web import stretches
from annotation.work.payloads import describe_item

_LONGEST_STRETCH = 64_000


class Found(NamedTuple):
    ids: list[int]
    # The id after which to go on, unless there is no more.
    next_after: int | None
    # How many were met in this search, and whether it reached the last item.
    met: int
    is_complete: bool
    # Among the items that were counted, or else among those up to `next_after`.
    left_out: LeftOut


def find_items(filters: ItemFilters, *, after: int, limit: int, count: bool = False) -> Found:
    """Find up to `limit` items that pass. With `count`, the time that is left counts more."""
    project = filters.project
    items = narrow(project.stored_items.all(), filters).order_by("id").values_list("id", flat=True)
    ids: list[int] = []
    reached, last = max(after, project.find_first_item_id() - 1), project.last_item_id
    for size in stretches.stretch_sizes(stretches.FIRST_STRETCH, _LONGEST_STRETCH):
        if reached >= last or (len(ids) > limit and not count):
            break
        end = min(reached + size, last)
        ids += items.filter(id__gt=reached, id__lte=end)
        reached = end
    next_after = ids[limit - 1] if len(ids) > limit else reached if reached < last else None
    searched = project.stored_items.filter(
        id__gt=after, id__lte=reached if count else next_after or reached
    )
    return Found(
        ids[:limit], next_after, len(ids), reached >= last, count_left_out(searched, filters)
    )


def describe_items(
    member: Member, ids: list[int], *, insist: bool = False, asked_about: Collection[int] = ()
) -> list[dict[str, Any]]:
    """Return the items with their gold and current answers, which the member has then seen.

    Those that the member may still be given come without either, unless they `insist`.
    Members who were `asked_about` are named even where names are not shown yet.
    """
    project = member.project
    items = list(project.items.filter(id__in=ids).select_related("document").order_by("id"))
    labelled = [item.pk for item in items if item.labelled_at or item.flagged]
    guarded = Item.objects.filter(may_still_be_given(member), id__in=labelled)
    hidden = set() if insist else set(guarded.values_list("id", flat=True))
    shown = [id for id in labelled if id not in hidden]
    reveal(member, shown)

    named = {item.pk for item in items if names_shown(project, item)}
    answers = defaultdict(list)
    given = Assignment.objects.filter(
        item__in=shown, kind__in=Assignment.KINDS_FOR_GOLD, status=Assignment.Status.ANSWERED
    ).select_related("member")
    codebook, keys = project.codebook, answer_keys([one.pk for one in given])
    # By value, so that an answer's place does not say whose it is.
    for one in sorted(given, key=lambda one: (sorted(keys.get(one.pk, {}).items()), one.pk)):
        answer: dict[str, Any] = {"member": None, "name": None}
        if one.item_id in named or one.member_id in asked_about:
            answer = {"member": one.member_id, "name": one.member.name}
        answer[codebook.answer_field] = keys_to_json(codebook, keys.get(one.pk, {}))
        answers[one.item_id, one.round].append(answer)
    golds = gold_keys(shown)
    accepted = standing_labels(shown)
    plain = ("date", "metadata", "state", "blind", "flagged")
    return [
        describe_item(item)
        | {name: getattr(item, name) for name in plain}
        | {
            "hidden": item.pk in hidden,
            "gold": None if item.pk in hidden else keys_to_json(codebook, golds.get(item.pk)),
            "model_labelled": _describe_model_labels(project, accepted.get(item.pk, {})),
            "answers": answers[item.pk, item.round],
        }
        for item in items
    ]


def _describe_model_labels(
    project: Project, labels: dict[int, StandingLabel]
) -> list[dict[str, Any]]:
    return [
        {"question": one.name, "labels": key_to_json(one, found.key), "model": found.model or None}
        for one in project.codebook.questions
        if (found := labels.get(one.id))
    ]


def describe_with_history(member: Member, item: Item, *, insist: bool = False) -> dict[str, Any]:
    """Return one item as `describe_items` does, with its comments and every save."""
    (found,) = describe_items(member, [item.pk], insist=insist)
    # By `found`, not by what has come in since, which the member is not on record as having seen.
    shown = [] if found["hidden"] or not (item.labelled_at or item.flagged) else [item.pk]
    revisions = Revision.objects.filter(assignment__item__in=shown).order_by("created_at", "id")
    comments = Assignment.objects.filter(item__in=shown).exclude(comment="").order_by("id")
    named, codebook = names_shown(member.project, item), member.project.codebook
    return found | {
        "comments": [
            {"name": name if named else None, "comment": text}
            for name, text in comments.values_list("member__name", "comment")
        ],
        "history": [
            {
                "name": one.member.name if named else None,
                codebook.answer_field: keys_to_json(codebook, one.answers),
                "at": one.created_at,
                "version": one.version,
                **{
                    name: getattr(one.assignment, name)
                    for name in ("round", "kind", "assisted", "imported")
                },
            }
            for one in revisions.select_related("member", "assignment")
        ],
    }


def add_questions(
    project: Project,
    items: list[dict[str, Any]],
    *,
    only: Question | None = None,
    in_order: bool = False,
) -> None:
    """Give described items `by_question`: the gold and answers of each question that has any.

    Disputed questions come first, unless they are to stay `in_order`. A project with one question
    needs no such rows, and a hidden item gets none.
    """
    if project.codebook.is_plain:
        return
    shown = {item["id"]: item for item in items if not item["hidden"]}
    golds = Gold.objects.filter(item__in=shown).values_list("item", "question", "state")
    states = {(item, question): state for item, question, state in golds}
    for id, item in shown.items():
        rows = []
        for question in [only] if only else project.codebook.questions:
            gold, state = (item["gold"] or {}).get(question.name), states.get((id, question.id))
            answers = [one["answers"].get(question.name) for one in item["answers"]]
            given = [_in_words(value) for value in answers if value is not None]
            if given or (state and state != Item.State.MODEL):
                row = {"name": question.name, "state": state, "gold": gold, "answers": answers}
                rows.append(row | {"given": given, "shows_answers": gold is None or bool(only)})
        if not in_order:
            rows.sort(key=lambda row: row["state"] != Item.State.DISPUTED)
        item["by_question"] = rows


def _in_words(value: Given) -> str:
    if isinstance(value, PassageList):
        return value.in_words()
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none applies"
    return str(value)
