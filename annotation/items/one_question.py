"""Described items narrowed to one of several questions, in the shape of a project with one."""

from typing import Any

from annotation.codebook import Question
from annotation.items.states import in_state
from annotation.models import Gold, Item, Project

Described = dict[str, Any]


def narrow_items(project: Project, items: list[Described], name: str | None) -> list[Described]:
    """Keep what the items say of the question with this name. Without one, they stay whole."""
    question = project.codebook.question(name) if name else None
    if question is None or project.codebook.is_plain:
        return items
    ids = [item["id"] for item in items]
    states = dict(
        Gold.objects.filter(item__in=ids, question=question.id).values_list("item", "state")
    )
    still_open = project.items.filter(in_state(project, question, Item.State.OPEN), id__in=ids)
    states |= dict.fromkeys(still_open.values_list("id", flat=True), Item.State.OPEN.value)
    return [_narrow(item, question) | {"state": states.get(item["id"])} for item in items]


def _narrow(item: Described, question: Question) -> Described:
    name = question.name

    def own(saves: list[Described]) -> list[Described]:
        """Leave out those that say nothing of the question. A skip is of the whole item."""
        return [
            {key: one[key] for key in one if key != "answers"}
            | {"labels": one["answers"] and one["answers"][name]}
            for one in saves
            if one["answers"] is None or name in one["answers"]
        ]

    lists = {str(key): own(item[key]) for key in ("answers", "history") if key in item}
    return item | {
        "gold": (item["gold"] or {}).get(name),
        "model_labelled": [one for one in item["model_labelled"] if one["question"] == name],
        **lists,
    }
