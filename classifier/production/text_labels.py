"""Labels for texts that are not in the project. Workers and the model's process only."""

from collections.abc import Sequence
from typing import Any

from annotation.codebook import Question
from annotation.codebook.levels import levels
from annotation.errors import InputError
from annotation.models import Project
from classifier.learn import Example, Prediction
from classifier.learn.embeddings import Embedder, VectorsInMemory
from classifier.learn.model import Model
from classifier.models import ModelOptions, Predictor
from classifier.predictions.reader import names_by_level
from classifier.training import weights

Json = dict[str, Any]
# Beyond this many examples in all, the models that have gone longest unused are let go.
KEPT_EXAMPLES, LEAST_EXAMPLES = 100_000, 3_000
# A thorough version's networks take the memory of so many examples.
EXAMPLES_FOR_NETWORKS = 45_000


class LoadedModels:
    """Keeps versions and their embedding models in memory, from one request to the next."""

    def __init__(self) -> None:
        self._models: dict[tuple[int, object], Model] = {}
        self._embedders: dict[str, Embedder | None] = {}

    def get(self, version: Predictor) -> tuple[Model, Embedder | None]:
        # An id may be used again once its project is deleted.
        key = version.pk, version.created_at
        model = self._models.pop(key) if key in self._models else weights.load_model(version)
        self._models[key] = model
        if version.embedding and not (self._embedders.get(version.embedding) and self._fits(model)):
            # These texts are not the project's, so their vectors are not stored.
            self._embedders[version.embedding] = weights.load_embedder(None, version)
        return model, self._embedders.get(version.embedding)

    def _fits(self, model: Model) -> bool:
        return model.fits(self._embedders.get(model.embedding))

    def tidy(self, needed: int) -> None:
        """Forget the texts that were embedded, and spare models but for the `needed` latest."""
        for embedder in filter(None, self._embedders.values()):
            embedder.cache = VectorsInMemory()
        sizes = {
            key: max(len(one.examples), LEAST_EXAMPLES) + bool(one.evidence) * EXAMPLES_FOR_NETWORKS
            for key, one in self._models.items()
        }
        for key in list(sizes)[: len(sizes) - needed]:
            if sum(sizes.values()) > KEPT_EXAMPLES:
                del sizes[key], self._models[key]


def answer_call(
    loaded: LoadedModels, ids: Sequence[int], texts: Sequence[dict[str, str]], is_alone: bool
) -> Json | InputError:
    """Return what the versions with these ids make of the texts, or why they cannot say."""
    kept = Predictor.objects.filter(stored=True).select_related("project")
    found = kept.defer("comparison", "curve", "forward_test").in_bulk(ids)
    if len(found) < len(ids):
        return InputError("That version has just been dropped.")
    versions = [found[id] for id in ids]
    try:
        return label_texts(versions[0].project, versions, texts, loaded, is_alone=is_alone)
    except InputError as error:
        return error


def label_texts(
    project: Project,
    versions: Sequence[Predictor],
    texts: Sequence[dict[str, str]],
    loaded: LoadedModels,
    *,
    is_alone: bool,
) -> Json:
    """Return each text with what the versions make of it, by question unless one `is_alone`."""
    examples = [Example(text["text"], text["target"]) for text in texts]
    answers: list[dict[int, Any]] = [{} for _ in texts]
    found: list[Json] = [{} for _ in texts]
    each = ModelOptions.of_each(project, [version.asked for version in versions])
    for version, options in zip(versions, each, strict=True):
        (model, embedder), question = loaded.get(version), version.asked
        for n, made in enumerate(model.predict(examples, embedder)):
            if is_alone or project.codebook.asks(question, answers[n]):
                answers[n][question.id] = question.resolve(made.answer)
                found[n][question.name] = _describe(question, model, made, options.trusts(version))
    loaded.tidy(len(versions))
    pairs = zip(texts, found, strict=True)
    if is_alone:
        (version,) = versions
        rows = [text | made[version.asked.name] for text, made in pairs]
        return {"model": version.name, "version": version.number, "predictions": rows}
    return {
        "models": {version.asked.name: version.name for version in versions},
        "versions": {version.asked.name: version.number for version in versions},
        "predictions": [text | {"questions": made} for text, made in pairs],
    }


def _describe(question: Question, model: Model, made: Prediction, is_trusted: bool) -> Json:
    found = {
        "labels": question.names(made.answer),
        "confidence": round(float(made.confidence), 4),
        "sure": is_trusted and made.suggest,
        "partial": made.partial.name if is_trusted and made.partial else None,
    }
    if names := names_by_level(question, question.resolve(made.answer)):
        found["levels"] = names
        if not question.multiple:
            found["level_confidence"] = _level_confidence(question, model, made)
    return found


def _level_confidence(question: Question, model: Model, made: Prediction) -> dict[str, float]:
    """Return the chance that the answer is right at each level: that of all labels in its group."""
    answer = question.resolve(made.answer)
    ids = [question.resolve((label.id,))[0] for label in model.question.labels]
    found = {}
    for name, level in levels(question).items():
        if not answer:
            found[name] = made.confidence
        elif (group := level.coarse_id.get(answer[0])) is not None:
            within = [level.coarse_id.get(id) == group for id in ids]
            found[name] = min(float(made.probabilities[within].sum()), 1)
    return {name: round(chance, 4) for name, chance in found.items()}
