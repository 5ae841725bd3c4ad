"""The training round: gold items with feedback, which annotators finish before other work."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotation import label_sets
from annotation.models import Assignment, Item, Member, Project, Role
from annotation.onboarding.results import Score, scores
from annotation.team.headcount import recount_team
from annotation.work import holds

Status, Kind, Training = Assignment.Status, Assignment.Kind, Member.Training


def training_items(project: Project) -> QuerySet[Item]:
    return Item.objects.filter(project=project, training=True)


def held_back(member: Member) -> bool:
    """Whether training stands between the member and other work. It costs no query."""
    return (
        member.project.has_training
        and member.role == Role.ANNOTATOR
        and member.training in (Training.DUE, Training.FAILED)
    )


def training_hand(member: Member, *, size: int) -> list[int]:
    """Hold the member's next training items; with none left, record how they did.

    The caller holds the project's lock.
    """
    if member.training != Training.DUE:
        return []
    hand = [
        holds.take(member, id, round=round, kind=Kind.TRAINING)
        for id, round in _still_to_do(member).order_by("rank").values_list("id", "round")[:size]
    ]
    if not hand:
        score, mark = _score(member), member.project.pass_mark
        failed = 100 * score.right < mark * score.answered
        outcome = Training.FAILED if failed else Training.PASSED
        member.training = outcome if score.answered else Training.EXCUSED
        member.save(update_fields=["training"])
        recount_team(member.project)
    return hand


def standing(member: Member) -> dict[str, Any] | None:
    """How far the member is in the round, if they have any part in it."""
    project = member.project
    if not project.has_training or member.role != Role.ANNOTATOR:
        return None
    score = _score(member)
    left = _still_to_do(member).count() if member.training == Training.DUE else 0
    return {
        "state": member.training,
        **score._asdict(),
        "total": score.answered + left,
        "pass_mark": project.pass_mark,
    }


def feedback(member: Member, assignment_id: int) -> dict[str, Any]:
    """Gold for a training item that the member has just answered or skipped."""
    own = member.assignments.filter(id=assignment_id)
    given, gold = own.values_list("measured__key", "item__gold__key").get()
    return {
        "gold": label_sets.names(member.project, gold),
        "right": label_sets.match(member.project, given, gold),
        "round": standing(member),
    }


def _score(member: Member) -> Score:
    return scores(member.project, Kind.TRAINING, [member]).get(member.pk, Score())


def _still_to_do(member: Member) -> QuerySet[Item]:
    """Nobody trains on an item that they have coded: often its gold is their own answer."""
    done = member.assignments.filter(
        item=OuterRef("pk"), status__in=[Status.ANSWERED, Status.SKIPPED]
    )
    return training_items(member.project).exclude(gold=None).exclude(Exists(done))
