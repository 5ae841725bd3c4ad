"""A member's guide to a project: where the study stands, what waits, and the one next step."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.utils.module_loading import import_string

from annotation.guide import registry, stages, waiting
from annotation.guide.outlook import foresee
from annotation.guide.pilot_stage import awaits_main_coding
from annotation.guide.registry import Link, Stage, Waiting
from annotation.guide.study import Study
from annotation.models import Member, Role
from annotation.onboarding.training_round import is_held_back

_STAGES: dict[str, Callable[[Study], Stage]] = {
    "codebook": stages.codebook,
    "texts": stages.texts,
    "team": stages.team,
    "coding": stages.coding,
    "report": stages.report,
}
# The steps of these come before what waits, which would otherwise be done on an untried codebook.
_SETTING_UP = ("codebook", "texts", "team", "pilot")


class Step(NamedTuple):
    # The key of the stage or of the waiting things that it is for.
    key: str
    text: str
    link: Link


def describe_guide(member: Member) -> dict[str, Any]:
    """Return the guide. An annotator's holds nothing of the study's progress or of other people."""
    study = Study(member)
    found, things = _read_stages(study) if member.is_curator else {}, _read_waiting(study)
    is_working = member.is_curator and member.project.item_count
    return {
        "next": _choose_step(study, found, things),
        "waiting": things,
        "stages": [
            {"key": key, "title": registry.STAGE_TITLES[key], **stage._asdict()}
            for key, stage in found.items()
        ],
        "counts": study.counts if member.is_curator else None,
        "paces": [pace for pace in study.paces if member.is_admin or pace.id == member.pk],
        "outlook": foresee(study.backlog, study.paces, study.now) if is_working else None,
    }


def _read_stages(study: Study) -> dict[str, Stage]:
    readers = _STAGES | {key: import_string(path) for key, path in registry.STAGES.items()}
    return {key: readers[key](study) for key in registry.STAGE_TITLES if key in readers}


def _read_waiting(study: Study) -> list[Waiting]:
    sources = [(waiting.for_everyone, Role.ANNOTATOR.value), (waiting.for_admins, Role.ADMIN.value)]
    sources += [(import_string(path), role) for path, role in registry.WAITING.items()]
    things = [one for source, role in sources if study.member.can(role) for one in source(study)]
    return sorted(things, key=lambda one: not one.blocks)


def _choose_step(study: Study, found: dict[str, Stage], things: list[Waiting]) -> Step:
    steps = [Step(key, one.step, one.link) for key, one in found.items() if one.step and one.link]
    waits = [(one.blocks, Step(one.key, one.as_step, one.link)) for one in things]
    in_order = [
        *(step for blocks, step in waits if blocks),
        *(step for step in steps if step.key in _SETTING_UP),
        *(step for _, step in waits),
        *steps,
    ]
    return in_order[0] if in_order else _own_step(study)


def _own_step(study: Study) -> Step:
    """Return the step of someone for whom nothing waits."""
    member, codebook = study.member, study.link("codebook:read", "Read the codebook")
    if member.status == Member.Status.PAUSED:
        reason = (
            "An admin has paused you, so for now you are given no items, and can decide, change "
            "and export nothing. Your answers are kept."
        )
    elif not study.project.item_count:
        reason = "There are no texts yet. An admin has to load them first."
    elif is_held_back(member) and member.training == Member.Training.FAILED:
        reason = "Your training is below the pass mark. An admin can give you another try."
    elif member.is_curator:
        reason = "Nobody has answered yet. Disputes and figures will come as they do."
    elif study.has_own_work and awaits_main_coding(study):
        text = (
            "You have done your part of the pilot. The codebook may still change, so wait until "
            "the team agrees to begin the main coding."
        )
        return Step("annotate", text, study.link("work:annotate", "Begin the main coding"))
    elif study.has_own_work:
        first = (
            "Read the codebook, then answer one item at a time. Nobody else's answers are shown."
        )
        text = "More items are waiting for your answers." if member.answered else first
        return Step("annotate", text, study.annotate_link)
    elif member.answered:
        text = "There is nothing more for you just now. See where gold differs from your answers."
        return Step("feedback", text, study.link("gold:feedback", "See feedback"))
    else:
        reason = "There are no items for you just now."
    return Step("read", reason, codebook)
