"""A member's own work: their answers, their flags and their progress."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from annotation.answers.reader import answer_keys
from annotation.answers.values import keys_to_json
from annotation.codebook import Codebook
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.items.search import with_words
from annotation.models import Assignment, Item, Member
from annotation.onboarding import training_round
from annotation.rounds.serving import pilot_progress
from annotation.web.access import PAUSED
from annotation.web.stretches import Search
from annotation.work import hands, payloads
from annotation.work.outboxes import server_time, time_given

Status, Kind = Assignment.Status, Assignment.Kind

SHOWN = {"all": "All", "skipped": "Skipped", "flagged": "Flagged"}
MAX_COMMENT = 2_000
# Counting further would slow the page and tell nobody more.
MAX_COUNTED = 10_000


def find_answers(member: Member, *, show: str = "all", search: str = "") -> QuerySet[Assignment]:
    """Return what the member has answered or skipped, less what is asked of them again."""
    again = member.assignments.filter(kind=Kind.REPEAT, status__in=[Status.HELD, Status.RELEASED])
    statuses = [Status.SKIPPED] if show == "skipped" else [Status.ANSWERED, Status.SKIPPED]
    open_pilots = member.project.rounds.filter(is_pilot=True, ended_at=None).values("number")
    is_current = Q(round=F("item__round")) | Q(round__in=open_pilots)
    found = member.assignments.filter(is_current, status__in=statuses)
    found = found.exclude(kind__in=[Kind.TRAINING, Kind.REPEAT])
    found = found.exclude(item__in=again.values("item"))
    if show == "flagged":
        found = found.filter(flagged=True)
    # With the text alone, PostgreSQL would search the whole corpus first.
    return found.filter(with_words(search, "item__text", "comment")) if search else found


def search_answers(member: Member, **wanted: str) -> Search:
    """Return `find_answers` as a search, since no index finds words in a text."""
    return Search(member.assignments.only("id", "member"), find_answers(member, **wanted).filter)


def describe_answers(member: Member, assignment_ids: Sequence[int]) -> list[dict[str, Any]]:
    """Return these assignments as they were served, each with the member's answer."""
    codebook = member.project.codebook
    rows = Assignment.objects.filter(id__in=assignment_ids)
    answers = read_given_answers(codebook, rows)
    vacancies = dict(rows.values_list("id", "item__vacancies"))
    return [
        {
            **served,
            codebook.answer_field: answers.get(id),
            # A skipped item's place may have gone to someone else.
            "open": id in answers or vacancies[id] > 0,
        }
        for served in payloads.served(member.project, list(assignment_ids))
        for id in [served["assignment"]]
    ]


def read_given_answers(codebook: Codebook, assignments: QuerySet[Assignment]) -> dict[int, Any]:
    """Return, by assignment id, the answers as the API gives them. A skip has none."""
    ids = list(assignments.filter(status=Status.ANSWERED).values_list("id", flat=True))
    keys = answer_keys(ids)
    return {id: keys_to_json(codebook, keys.get(id, {})) for id in ids}


def set_flag(
    member: Member, *, item_id: int, flagged: bool, comment: str = "", given_at: int | None = None
) -> bool:
    """Ask the curators to look at an item that the member has been given, or take that back.

    What they said last stands, in whatever order it arrives. Return whether that is a flag.
    """
    with locked(member.project, member):
        if member.status == Member.Status.PAUSED:
            raise InputError(PAUSED)
        given = member.assignments.filter(item=item_id).exclude(status=Status.SEEN, served_at=None)
        if not given.exists():
            raise InputError(f"You have not been given item {item_id}.", field="item")
        at = time_given(given_at)
        # A time after now is from before the server's clock was set back.
        if given.filter(flag_given_at__gt=at, flag_given_at__lte=timezone.now()).exists():
            return given.filter(flagged=True).exists()
        given.update(flagged=False, flag_given_at=at)
        # What they noted in a pilot stays with it, for its meeting.
        given.exclude(kind=Kind.PILOT).update(comment="")
        latest = given.order_by("-id").values_list("id", flat=True)[0]
        given.filter(id=latest).update(flagged=flagged, comment=comment if flagged else "")
        sum_up_flags(item_id)
        return flagged


def sum_up_flags(item_id: int) -> None:
    """Record on an item whether anyone's flag is up. The caller holds the project's lock."""
    by_anyone = Assignment.objects.filter(item=item_id, flagged=True).exists()
    Item.objects.filter(id=item_id).update(flagged=by_anyone)


def describe_progress(member: Member) -> dict[str, Any]:
    """Return how far the member is, and what keeps them from going on."""
    left = hands.count_left(member, at_most=MAX_COUNTED)
    return {
        "answered": member.answered,
        "left": left,
        "more": left == MAX_COUNTED,
        "quota": member.quota,
        "paused": member.status == Member.Status.PAUSED,
        "set_aside": member.set_aside,
        "items": member.project.item_count,
        "version": member.project.version,
        "training": training_round.training_progress(member),
        "pilot": pilot_progress(member),
        "now": server_time(),
    }
