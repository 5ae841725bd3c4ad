"""What scores, estimates and a methods section need to know of a language model's predictor.

Each function takes any predictor, and has nothing to say of one that was not called from here.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max, Min, Q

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
    replies = prompt.replies.filter(repeat=0)
    runs = list(prompt.runs.exclude(answered=0).order_by("id"))
    return Provenance(
        prompt=prompt,
        addresses=list(dict.fromkeys(run.url for run in runs)),
        reported_models=sorted(set(replies.values_list("model", flat=True).distinct()) - {""}),
        adjustments=list(dict.fromkeys(one for run in runs for one in run.adjustments)),
        failures=count_failures(prompt),
        versions_on_sealed=len(scored_on_sealed(model.project)),
        **replies.aggregate(
            first_asked=Min("created_at"), last_asked=Max("created_at"), asked=Count("*")
        ),
    )


def count_failures(prompt: Prompt) -> dict[str, int]:
    """Return how many items the version failed on, by the failure in words."""
    failed = prompt.replies.filter(repeat=0).exclude(failure="")
    counts = failed.values_list("failure").annotate(count=Count("*")).order_by("failure")
    return {str(Reply.Failure(failure).label): count for failure, count in counts}


def scored_on_sealed(project: Project) -> list[Prompt]:
    """Return the versions, of any of the project's language models, that answered sealed items."""
    prompts = project.prompts.defer("text", "schema").order_by("id")
    answered = Reply.objects.filter(prompt__in=prompts.values("id"), repeat=0, failure="")
    sealed = answered.filter(item__in=split.items_of(project, Run.Part.VALIDATION))
    return list(prompts.filter(id__in=sealed.values("prompt")))
