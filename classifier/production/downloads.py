"""A project's models as a file."""

from collections.abc import Iterator

from annotation.errors import ConflictError, InputError
from annotation.models import Project
from classifier.learn import model_file
from classifier.models import Predictor
from classifier.production.pins import choose_versions
from classifier.raters.questions import choose_question, require_question


def versions_to_export(project: Project, question_name: str, model_name: str) -> list[Predictor]:
    """Return the versions in use, or the one with this name or number."""
    question, numbers = choose_question(project.codebook, question_name), {}
    if model_name:
        question = require_question(project.codebook, question_name)
        number = model_name.strip().lower().removeprefix("intercoder ").removeprefix("v")
        number = number.removesuffix(" thorough")
        if not number.isdecimal() or len(number) > 9:
            raise InputError(
                'Only a version of the project\'s own model, such as "Intercoder v3", is a file.',
                field="model",
            )
        numbers = {question.name: int(number)}
    chosen = choose_versions(project, question, numbers, field="model")
    if thorough := [one for one in chosen if one.is_thorough]:
        raise InputError(
            f"{thorough[0].name} is a thorough version, whose networks stay in this installation: "
            "name a quick version as the model.",
            field="model",
        )
    return chosen


def file_pieces(project: Project, versions: list[Predictor]) -> Iterator[bytes]:
    """Yield the file, holding one piece of it at a time. Call it within a snapshot."""
    ids = [version.pk for version in versions]
    if project.predictors.filter(id__in=ids, stored=True).count() < len(ids):
        raise ConflictError("That version has just been dropped: try again.")
    models = {version.question: (version.name, _stored(version)) for version in versions}
    yield from model_file.write(project.codebook, models)


def _stored(version: Predictor) -> Iterator[bytes]:
    for id in version.weights.order_by("position").values_list("id", flat=True):
        yield bytes(version.weights.values_list("data", flat=True).get(pk=id))
