"""What scores, estimates and a methods section need to know of a language model's predictor.

Each function takes any predictor, and has nothing to say of one that was not called from here.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Max, Min, OuterRef, Q, Subquery

from annotation.codebook import LabelIds
from annotation.models import Project
from classifier.llm import split
from classifier.llm.reply_values import values_today
from classifier.models import Predictor, Prompt, Reply, Run


@dataclass(frozen=True)
class Provenance:
    """How a predictor's labels were made."""

    # It has the system message as `text`, the `schema`, the `model` and the settings.
    prompt: Prompt
    addresses: list[str]
    # What the server said that it ran.
    reported_models: list[str]
    # Settings that the server would not take, in sentences.
    adjustments: list[str]
    first_asked: datetime | None
    last_asked: datetime | None
    asked: int
    # How many items it failed on, by the failure in words.
    failures: dict[str, int]
    # Of all the project's language models.
    versions_on_sealed: int


def prompt_of(model: Predictor) -> Prompt | None:
    return (
        model.project.prompts.filter(predictors=model).first() if model.is_language_model else None
    )


def shaped_prompt(model: Predictor, *, item: str = "") -> Q:
    """Select the items that may have shaped its prompt: the tuning part, examples and copies.

    `item` names the column that leads to an item, unless the rows are items themselves.
    """
    return split.in_tuning(model.project, item=item) if model.is_language_model else Q(pk__in=[])


def shaping_item_ids(model: Predictor) -> list[int]:
    """Return the ids of the items that `shaped_prompt` selects. No score may rest on them."""
    return list(model.project.items.filter(shaped_prompt(model)).values_list("id", flat=True))


def is_sealed(model: Predictor, *, item: str = "") -> Q:
    """Select the items on which no page may show this model's reasons or errors one by one."""
    return split.in_sealed(model.project, item=item) if model.is_language_model else Q(pk__in=[])


def repeated_runs(model: Predictor) -> list[dict[int, LabelIds]]:
    """Return its answers by item for each time that the same items were put to it.

    The list is empty if none was put twice. An item is missing from a run that failed on it.
    """
    if not (prompt := prompt_of(model)):
        return []
    replies = prompt.replies.filter(failure="")
    repeated = replies.filter(item__in=replies.filter(repeat__gt=0).values("item"))
    runs: dict[int, dict[int, LabelIds]] = defaultdict(dict)
    for repeat, item_id, answers in repeated.values_list("repeat", "item", "answers"):
        if isinstance(value := values_today(prompt, answers).get(model.question), tuple):
            runs[repeat][item_id] = value
    return [runs[repeat] for repeat in sorted(runs)]


def provenance_of(model: Predictor) -> Provenance | None:
    if not (prompt := prompt_of(model)):
        return None
    said = (model.comparison or {}).get("replies") or _sum_up_replies(prompt)
    first, last = (when and datetime.fromisoformat(when) for when in said["asked_between"])
    runs = list(prompt.runs.exclude(answered=0).order_by("id"))
    return Provenance(
        prompt=prompt,
        addresses=list(dict.fromkeys(run.url for run in runs)),
        reported_models=said["models"],
        adjustments=list(dict.fromkeys(one for run in runs for one in run.adjustments)),
        failures=dict(said["failures"]),
        versions_on_sealed=said["versions_on_sealed"],
        first_asked=first,
        last_asked=last,
        asked=said["asked"],
    )


def sum_up_replies(model: Predictor) -> dict[str, Any] | None:
    """Return what takes a pass over all its replies, to be stored with its scores."""
    return _sum_up_replies(prompt) if (prompt := prompt_of(model)) else None


def _sum_up_replies(prompt: Prompt) -> dict[str, Any]:
    by_model = prompt.replies.filter(repeat=0).values_list("model")
    rows = list(by_model.annotate(Count("id"), Min("created_at"), Max("created_at")))
    times = [when for _, _, *ends in rows for when in ends]
    return {
        "models": sorted(name for name, *_ in rows if name),
        "asked": sum(count for _, count, *_ in rows),
        "asked_between": [end(times).isoformat() if times else None for end in (min, max)],
        "versions_on_sealed": len(scored_on_sealed(prompt.project)),
        # A list, since PostgreSQL does not keep the order of keys.
        "failures": list(count_failures(prompt).items()),
    }


def count_failures(prompt: Prompt) -> dict[str, int]:
    """Return how many items the version failed on, by the failure in words."""
    failed = prompt.replies.filter(repeat=0).exclude(failure="")
    counts = failed.values_list("failure").annotate(count=Count("*")).order_by("failure")
    return {str(Reply.Failure(failure).label): count for failure, count in counts}


def scored_on_sealed(project: Project) -> list[Prompt]:
    """Return the versions, of any of the project's language models, that answered sealed items."""
    prompts = project.prompts.defer("text", "schema").order_by("id")
    if not split.may_have_coded(project):
        return []
    # As subqueries with a limit, they stop at a version's first such reply and read no others.
    sealed = split.items_of(project, Run.Part.VALIDATION).filter(pk=OuterRef("item"))
    answered = Reply.objects.filter(prompt=OuterRef("pk"), repeat=0, failure="").order_by("item")
    on_sealed = answered.alias(sealed=Subquery(sealed.values("id")[:1])).exclude(sealed=None)
    return list(prompts.alias(first=Subquery(on_sealed.values("id")[:1])).exclude(first=None))
