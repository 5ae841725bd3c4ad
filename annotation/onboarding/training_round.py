"""The training round: gold items with feedback, which annotators finish before other work."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotation.answers.reader import answer_keys, gold_keys
from annotation.answers.values import keys_to_json
from annotation.models import Assignment, Gold, Item, Member, Project, Role
from annotation.onboarding.results import Marks, mark_answers, mark_training, score_marks
from annotation.team.headcount import recount_team
from annotation.work import holds

Status, Kind, Training = Assignment.Status, Assignment.Kind, Member.Training


def training_items(project: Project) -> QuerySet[Item]:
    return Item.objects.filter(project=project, training=True)


def is_held_back(member: Member) -> bool:
    """Whether training stands between the member and other work. It costs no query."""
    return (
        member.project.has_training
        and member.role == Role.ANNOTATOR
        and member.training in (Training.DUE, Training.FAILED)
    )


def hold_training_items(member: Member, *, size: int) -> list[int]:
    """Hold the member's next training items; with none left, record how they did.

    The caller holds the project's lock.
    """
    if member.training != Training.DUE:
        return []
    hand = [
        holds.take(member, id, round=round, kind=Kind.TRAINING)
        for id, round in still_to_do(member).order_by("rank").values_list("id", "round")[:size]
    ]
    if not hand:
        _pass_or_fail(member)
    return hand


def _pass_or_fail(member: Member) -> None:
    """Hold the member's finished round against the project's pass mark."""
    score, mark = score_marks(_marks(member)), member.project.pass_mark
    failed = 100 * score.right < mark * score.answered
    outcome = Training.FAILED if failed else Training.PASSED
    member.training = outcome if score.answered else Training.EXCUSED
    member.save(update_fields=["training"])
    recount_team(member.project)


def training_progress(member: Member) -> dict[str, Any] | None:
    """Return how far the member is in the round, in items, if they have any part in it."""
    project = member.project
    if not project.has_training or member.role != Role.ANNOTATOR:
        return None
    items = _marks(member)
    left = still_to_do(member).count() if member.training == Training.DUE else 0
    return {
        "state": member.training,
        "right": sum(all(marks.values()) for marks in items),
        "answered": len(items),
        "total": len(items) + left,
        "pass_mark": project.pass_mark,
        **({} if project.codebook.is_plain else {"score": score_marks(items)._asdict()}),
    }


def give_feedback(member: Member, assignment_id: int) -> dict[str, Any]:
    """Return the gold of a training item that the member has just answered or skipped."""
    codebook = member.project.codebook
    item_id = member.assignments.values_list("item", flat=True).get(id=assignment_id)
    gold = gold_keys([item_id]).get(item_id)
    given = answer_keys([assignment_id], "measured").get(assignment_id, {})
    marks = mark_answers(codebook, given, gold or {})
    by_name = {codebook.by_id[id].name: is_right for id, is_right in marks.items()}
    return {
        "gold": keys_to_json(codebook, gold),
        "right": bool(marks) and all(marks.values()),
        **({} if codebook.is_plain else {"questions": by_name}),
        "round": training_progress(member),
    }


def has_gold(project: Project) -> Exists:
    """Return the condition that an item has gold which an answer can be scored against."""
    scored = [one.id for one in project.codebook.in_use if one.kind != "text"]
    return Exists(Gold.objects.filter(item=OuterRef("pk"), question__in=scored).exclude(value=None))


def _marks(member: Member) -> list[Marks]:
    return mark_training(member.project, [member])[member.pk]


def still_to_do(member: Member) -> QuerySet[Item]:
    """Return the training items that they have not coded, since gold can be their own answer."""
    done = member.assignments.filter(
        item=OuterRef("pk"), status__in=[Status.ANSWERED, Status.SKIPPED]
    )
    items = training_items(member.project)
    # Repeating its condition lets SQLite use the small index of the rows that are not work.
    own = member.assignments.exclude(kind=Kind.WORK).filter(kind=Kind.TRAINING)
    if own.filter(status=Status.SEEN, served_at=None).exists():
        # A second try has items of its own. One that is public has been taken out of the round.
        items = Item.objects.filter(id__in=own.exclude(status=Status.SEEN).values("item"))
        items = items.exclude(public=True, training=False)
    return items.filter(has_gold(member.project), ~Exists(done))
