"""The gold items behind a suggestion."""

from typing import Any

from django.db.models import Exists, F, OuterRef, Q

from annotation.answers import exposure, gold_rules
from annotation.answers.reader import with_gold
from annotation.answers.values import key_to_json
from annotation.codebook import Question
from annotation.errors import InputError
from annotation.models import Assignment, Item, Member, Suggestion

MAX_EXAMPLES = 5


def suggestion_examples(member: Member, question: Question, item_id: int) -> list[dict[str, Any]]:
    """Return those that the member may see, nearest first, and record that they saw them."""
    project = member.project
    if not member.assignments.filter(item=item_id).exclude(suggestion=None).exists():
        raise InputError(f"You were sent no suggestion for item {item_id}.", field="item")
    suggested = Suggestion.objects.filter(item=item_id, question=question.id)
    ids = suggested.values_list("examples", flat=True).first() or []
    # The gold of a duplicate gives an item's away just as well as its own.
    twins = Item.objects.filter(project=project, fingerprint=OuterRef("fingerprint"))
    held = member.assignments.filter(item=OuterRef("pk"), status=Assignment.Status.HELD)
    awaited = Q(
        blind=True, public=False, answer_count__lt=gold_rules.required_answers(project, blind=True)
    )
    hidden = exposure.may_still_be_given(member) | Exists(held) | awaited | Q(id=item_id)
    allowed = with_gold(Item.objects.filter(id__in=ids), question)
    allowed = allowed.filter(~Exists(twins.filter(hidden)), gold__value__isnull=False)
    found = allowed.values("id", "project", "text", "target", key_of_gold=F("gold__value__key"))
    shown = sorted(
        (one for one in found if one["project"] == project.pk), key=lambda one: ids.index(one["id"])
    )[:MAX_EXAMPLES]
    exposure.reveal(member, [one["id"] for one in shown])
    return [
        {
            "text": one["text"],
            "target": one["target"],
            "labels": key_to_json(question, one["key_of_gold"]),
        }
        for one in shown
    ]
