"""Where a question's thorough model stands, for its page and its call."""

from typing import Any

from annotation.errors import InputError
from annotation.models import Project
from classifier.models import FineTuning, ModelOptions, Predictor
from classifier.raters import versions
from classifier.thorough import tunings
from classifier.thorough.estimates import estimate
from classifier.thorough.tunings import State


def describe(project: Project, options: ModelOptions) -> dict[str, Any]:
    question = options.asked
    last = tunings.last_of(project, question)
    version = versions.latest_thorough(project, question)
    found: dict[str, Any] = {
        "question": question,
        "state": _state(last),
        "version": version,
        "in_use": version is not None and version == options.active,
        "notice": _notice(options, version),
        "error": last.error or None if last else None,
    } | dict.fromkeys(("step", "progress", "seconds_left", "refusal", "estimate"))
    if last and last.state == State.OPEN:
        step = last.step if tunings.is_running(last) else "Waiting for a worker"
        return found | {"step": step, "progress": last.progress, "seconds_left": last.seconds_left}
    try:
        tunings.check_trainable(project, question)
    except InputError as refusal:
        return found | {"refusal": str(refusal)}
    return found | {"estimate": estimate(project, question)}


def _state(tuning: FineTuning | None) -> str:
    if tuning and tuning.state == State.OPEN:
        return "training" if tunings.is_running(tuning) else "waiting"
    return tuning.state if tuning else "none"


def _notice(options: ModelOptions, version: Predictor | None) -> str | None:
    """Why the latest thorough version is not in use."""
    if version is None or (version == options.active and not version.lacks_networks):
        return None
    if not version.stored:
        return f"{version.name} was dropped with deleted items, so it must be trained again."
    if version.lacks_networks:
        return versions.lost_networks(version)
    if not tunings.knows_labels(version):
        return f"The labels have changed since {version.name}, so it must be trained again."
    if version.rejection:
        return f"{version.name} was passed over. {version.rejection}"
    return f"{options.active.name} has taken its place." if options.active else None
