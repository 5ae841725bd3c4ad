"""Versions that programs call by number, and that are therefore kept and scored."""

from collections.abc import Mapping

from django.db.models import Exists, OuterRef, QuerySet

from annotation import audit
from annotation.codebook import Question
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.jobs.due import want
from annotation.models import Gold, Member, Project
from classifier.models import ModelOptions, Prediction, Predictor
from classifier.raters import versions
from classifier.raters.questions import choose_question, or_all
from classifier.training.examples import learnable_gold


def choose_versions(
    project: Project, question: Question | None, numbers: Mapping[str, int], *, field: str
) -> list[Predictor]:
    """Return a version for the question, or for each that has one, in the codebook's order.

    It is the one whose number is given by the question's name, or else the one in use.
    """
    questions = or_all(project.codebook, question)
    wanted = {choose_question(project.codebook, name or " "): n for name, n in numbers.items()}
    if wanted.keys() - set(questions):
        raise InputError("A version is given for a question that is not asked for.", field=field)
    found = [
        _numbered(project, one.asked, wanted[one.asked], field)
        if one.asked in wanted
        else one.active
        for one in ModelOptions.of_each(project, questions)
    ]
    if not any(found):
        raise InputError("There is no model yet: train one first.")
    return list(filter(None, found))


def _numbered(project: Project, question: Question, number: int, field: str) -> Predictor:
    own = versions.listed(project, question).defer("comparison", "curve", "forward_test")
    if version := own.filter(number=number).first():
        _check_kept(version, field)
        return version
    of = "" if project.codebook.is_plain else f" for {question.name}"
    raise InputError(f"This project has no version {number}{of}.", field=field)


def _check_kept(version: Predictor, field: str | None = None) -> None:
    if not version.stored:
        raise InputError(
            f"Only the scores of {versions.full_name(version)} are kept, so it cannot be used.",
            field=field,
        )


def set_pinned(member: Member, version: Predictor, pinned: bool) -> None:
    """Keep a version however many follow it, or let it be dropped like the others."""
    if version.is_outside:
        raise InputError("An outside model is not a version, so it cannot be pinned.")
    with locked(member.project):
        version.refresh_from_db(fields=["stored", "pinned"])
        if version.pinned != pinned:
            if pinned:
                _check_kept(version)
            version.pinned = pinned
            version.save(update_fields=["pinned"])
            did = "Pinned" if pinned else "Unpinned"
            audit.record(
                member.project, "models", f"{did} {versions.full_name(version)}.", by=member
            )
            want(member.project, "compare")


def pinned_aside(project: Project) -> QuerySet[Predictor]:
    """Select the pinned versions that are not in use, which label no item by themselves."""
    in_use = project.model_options.exclude(active=None).values("active")
    return versions.listed(project).filter(pinned=True, stored=True).exclude(id__in=in_use)


def unscored_gold(project: Project, version: Predictor) -> QuerySet[Gold]:
    """Select the gold for which the version has no prediction."""
    made = Prediction.objects.filter(predictor=version, item=OuterRef("item"))
    return learnable_gold(project, version.asked).filter(~Exists(made))


def want_scoring(project: Project) -> None:
    """Have a worker predict new gold with the pinned versions, so that a fall in them shows."""
    if any(unscored_gold(project, version).exists() for version in pinned_aside(project)):
        with locked(project):
            want(project, "label", pinned=True)
