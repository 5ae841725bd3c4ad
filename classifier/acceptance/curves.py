"""What accepting a model's labels would do at each threshold: the error, and the work left."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import numpy as np
from django.db.models import Max

from annotation.answers.model_labels import count_standing
from annotation.codebook import Question
from annotation.codebook.instructions import describe_revision
from annotation.errors import InputError
from annotation.items.states import count_states
from annotation.models import Item, Job, Project
from classifier.acceptance.bounds import MIN_CHECKED, Cut, find_cuts
from classifier.acceptance.candidates import is_asked, is_left_to_anyone, usable_predictions
from classifier.acceptance.sample import Sample, read_sample
from classifier.models import ModelOptions, Predictor, Task
from classifier.predictions.confidence import second_opinion
from classifier.raters import versions
from classifier.tasks.corpus_figures import Json, compute_waiting, read_figures
from classifier.training.examples import every_item
from reliability.stats.samples import UNEVEN

# What an error is a share of.
OF_ACCEPTED, OF_CORPUS = "accepted", "corpus"
# A curve this old may still be chosen from. Later answers do not make its bounds untrue.
_TIME_TO_CHOOSE = timedelta(minutes=10)


@dataclass(frozen=True)
class Curve:
    model: Predictor
    # The version whose agreement stands in for confidences that the model did not give.
    other: Predictor | None
    imported: bool
    # The size of the sample, and the share of pairs of answers in it that differ.
    checked: int
    people_differ: float | None
    # The items that are asked the question, and those of them that people would have to answer.
    items: int
    open: int
    # The items in loads that the sample has not reached, which stay with people.
    unreached: int
    # The id of the newest prediction that it rests on.
    newest: int = 0
    # Surest first. If there are none, `reason` says why.
    cuts: list[Cut] = field(default_factory=list)
    reason: str | None = None

    def bound(self, cut: Cut, of: str) -> float:
        return cut.bound * (cut.accepted / self.items if of == OF_CORPUS else 1)

    def describe(self, cut: Cut) -> dict[str, float]:
        return cut._asdict() | {
            "left": self.open - cut.accepted,
            "corpus_error": cut.error * cut.accepted / self.items,
            "corpus_bound": self.bound(cut, OF_CORPUS),
        }

    def choose(
        self, *, max_error: float | None, of: str = OF_ACCEPTED, threshold: float | None = None
    ) -> Cut:
        """Return the cut that accepts most, within this error and at or above this threshold."""
        if self.reason:
            raise InputError(self.reason)
        cuts = [cut for cut in self.cuts if cut.threshold >= (threshold or 0)]
        if not cuts:
            highest = self.cuts[0].threshold
            raise InputError(
                f"The highest threshold with enough checked items is {highest:g}.",
                field="threshold",
            )
        within = [cut for cut in cuts if max_error is None or self.bound(cut, of) <= max_error]
        if not within:
            least = min(self.bound(cut, of) for cut in cuts)
            raise InputError(
                f"No threshold can promise so little error: the least is {percent_up(least)}%. "
                "More checked items narrow the bound.",
                field="max_error",
            )
        return within[-1]


def percent_up(share: float) -> float:
    """Return a bound in percent, rounded up so that it is still one."""
    return float(np.ceil(share * 1000)) / 10


def models_on_offer(project: Project, question: Question) -> list[Predictor]:
    """Return the question's outside source, its version in use, and its other outside models."""
    options = ModelOptions.of(project, question)
    outside = versions.listed(project, question).filter(number=None, prediction_count__gt=0)
    found = [options.outside_source, options.active, *outside.order_by("-id")]
    return list(dict.fromkeys(filter(None, found)))


def default_model(project: Project, question: Question) -> Predictor:
    if models := models_on_offer(project, question):
        return models[0]
    raise InputError("No model has predictions yet: train one, or load some.", field="model")


def latest_curve(
    model: Predictor, *, imported: bool, lag: timedelta = versions.LAG
) -> tuple[Curve | None, bool]:
    """Return the curve, unless a worker has yet to draw it, and whether a newer one is coming."""
    project, other = model.project, second_opinion(model)
    request = {
        "model": model.pk,
        "imported": imported,
        "codebook": project.version,
        "second_opinion": other.pk if other else 0,
    }
    # New predictions, or answers that are set aside, do make its bounds untrue.
    recounted = project.members.aggregate(last=Max("recounted_at"))["last"]
    changes = filter(None, (model.counted_at, other.counted_at if other else None, recounted))
    found, updating = read_figures(
        project,
        Task.Kind.CURVE,
        _draw_as_json,
        request,
        lag=lag,
        not_before=max(changes, default=None),
    )
    if found is None:
        return None, updating
    linked: dict[str, Any] = {
        "model": model,
        "other": other if found["other"] else None,
        "cuts": [Cut(*cut) for cut in found["cuts"]],
    }
    return Curve(**found | linked), updating


def curve_to_choose_from(model: Predictor, *, imported: bool) -> Curve:
    curve, updating = latest_curve(model, imported=imported, lag=_TIME_TO_CHOOSE)
    return curve if curve and not updating else draw_curve(model, imported=imported)


def curve_job(job: Job) -> None:
    compute_waiting(job, _draw_as_json)


def _draw_as_json(project: Project, request: Json) -> Json:
    if not (model := versions.listed(project).filter(pk=request["model"]).first()):
        raise InputError("This model has been deleted.", field="model")
    curve = draw_curve(model, imported=request["imported"])
    return vars(curve) | {"model": model.pk, "other": bool(curve.other)}


def draw_curve(model: Predictor, *, imported: bool = False) -> Curve:
    """Calibrate the model, for the items that are open or model-labelled."""
    project, question = model.project, model.asked
    gives_none = model.predictions.filter(confidence=None).exists()
    other = second_opinion(model) if gives_none else None
    sample = read_sample(model, other, imported=imported)
    offered = usable_predictions(model, other).filter(is_left_to_anyone(project, question))
    rows = offered.exclude(sample.unreached).values_list("id", "item__fingerprint", "sureness")
    # A fingerprint is below 2**52, so a float holds it.
    ids, text, confidence = np.fromiter(rows.iterator(5_000), (float, 3)).T
    asked = every_item(project).filter(is_asked(project, question, item="pk"))
    counts = count_states(project, [question])[question.id]
    cuts = find_cuts(sample.checked, confidence, text.astype(np.intp)) if sample.is_spread else []
    return Curve(
        model,
        other,
        imported,
        checked=sample.checked.text.size,
        people_differ=sample.people_differ,
        items=asked.exclude(state=Item.State.EXCLUDED).count(),
        open=counts["open"] + count_standing(project, question),
        unreached=offered.filter(sample.unreached).count(),
        newest=int(ids.max(initial=0)),
        cuts=cuts,
        reason=None if cuts else _why_no_curve(model, sample, ids.size, imported=imported),
    )


def _why_no_curve(model: Predictor, sample: Sample, offered: int, *, imported: bool) -> str:
    texts = np.unique(sample.checked.text).size
    if texts >= MIN_CHECKED and not sample.is_spread:
        return UNEVEN
    if texts >= MIN_CHECKED and not offered:
        waiting = " A question that depends on another waits until that one is settled."
        return (
            f"{model.name} has no label for any item that is left to accept."
            f"{waiting if model.asked.ask_if else ''}"
        )
    reason = (
        f"Too few items are checked to know how often {model.name} is wrong. It takes "
        f"{MIN_CHECKED} {'' if imported else 'blind '}texts that have an independent answer and a "
        f"label of the model as sure as those to be accepted, and {texts:,} have any."
    )
    if model.is_language_model:
        reason += " The tuning part does not count."
    if sample.revised_in:
        reason += f" {describe_revision(sample.revised_in)}"
    return reason
