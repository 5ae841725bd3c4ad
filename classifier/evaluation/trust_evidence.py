"""A project's evidence on whether a model can replace a person, to be stored with its scores."""

import numpy as np
from django.db.models import Q

from annotation.answers.values import stored_labels
from annotation.codebook import CANNOT_TELL, LabelIds
from annotation.items.sample import repeated_texts
from annotation.models import Project
from classifier.evaluation.against_people import Json, Meanings, with_model
from classifier.evaluation.independent import Independent, for_each
from classifier.llm.provenance import repeated_runs
from classifier.models import Predictor
from classifier.predictions.reader import predicted_values
from classifier.prevalence.checked import read_columns
from classifier.prevalence.frames import read_frame
from classifier.raters import versions
from reliability.stats import Study
from reliability.stats.model_evidence import stability, weigh_model, without_run
from reliability.stats.samples import UNEVEN, places, speaks_for

# Stability is measured on at most this many items.
MAX_REPEATED = 5_000


def weigh(
    model: Predictor, meanings: Meanings, answers: Independent, made: dict[int, int]
) -> tuple[Json, dict[int, Json]]:
    """Return the evidence on the values that a model `made`, and by member id, their duels."""
    study, predicted = with_model(model.asked, meanings, answers, for_each(answers.item, made))
    evidence, duels = weigh_model(study, predicted)
    by_member = {study.answers.raters[code]: duel for code, duel in duels.items()}
    return evidence | {"stability": _stability(model)}, by_member


def shortfall(project: Project, basis: str, answers: Independent) -> str | None:
    """Say why the answers given so far cannot speak for the corpus, if they cannot."""
    paired = answers.paired()
    if basis == "imported" or not paired.item_count:
        return None
    if basis == "blind" and (missing := repeated_texts(project).shortfall):
        return missing
    if not (frame := read_frame(project, Q(blind=True) if basis == "blind" else Q())):
        return None
    item, document = (column[paired.item_runs[0]] for column in (paired.item, paired.document))
    stored = read_columns(project, item, "position", missing=(0,))
    done = places(item, document, np.array([position for (position,) in stored]))
    return None if speaks_for(done, frame) else UNEVEN


def _stability(model: Predictor) -> Json | None:
    """Measure it with abstentions as missing, as "cannot tell" is for people."""
    question = model.asked
    rows = [
        (item, number, labels)
        for number, run in enumerate(repeated_runs(model) or _loaded_runs(model))
        for item, labels in run.items()
        if labels != CANNOT_TELL and not question.lacks_valence(question.resolve(labels))
    ]
    return stability(Study.from_rows(question, rows)) if rows else None


def _loaded_runs(model: Predictor) -> list[dict[int, LabelIds]]:
    """Return the labels of the loaded models whose names differ from this one's only in the run."""
    if model.kind != "loaded":
        return []
    loaded = versions.listed(model.project, model.asked).filter(number=None).defer("comparison")
    runs = [one for one in loaded if without_run(one.name) == without_run(model.name)]
    if len(runs) < 2:
        return []
    shortest = min(runs, key=lambda run: run.prediction_count).predictions
    # Fingerprints are a seeded draw.
    ids = list(shortest.order_by("item__fingerprint").values_list("item", flat=True)[:MAX_REPEATED])
    made = [predicted_values(run, ids) for run in runs]
    meanings = stored_labels(model.project, model.asked)
    return [{item: meanings[value] for item, value in run.items()} for run in made]
