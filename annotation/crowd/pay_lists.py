"""Lists for Prolific's bulk approval and bulk bonus. Paying twice pays twice, so each is kept."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from django.db.models import Count, QuerySet, Sum

from annotation import audit
from annotation.crowd.places import State
from annotation.crowd.roster import choose_workers, workers_of
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.models import Crowd, Member, PayLine, PayList
from annotation.words import counted

# The limits of both amounts of a bonus, as a form's field and a serializer's take them.
AMOUNT: dict[str, Any] = {
    "min_value": Decimal(0),
    "max_value": Decimal(1_000),
    "max_digits": 8,
    "decimal_places": 4,
}


def make_pay_list(
    admin: Member,
    crowd: Crowd,
    *,
    kind: str,
    workers: Sequence[int] = (),
    each: Decimal | None = None,
    per_answer: Decimal | None = None,
) -> PayList:
    """List these workers, or all who finished and are not set aside, less what earlier lists have.

    The bonus is a worker's total: `each`, and `per_answer` for each of their answers.
    """
    if not crowd.is_prolific:
        raise InputError("These lists are for Prolific. For a class, download the table of people.")
    is_bonus = kind == PayList.Kind.BONUS
    if is_bonus and not (each or per_answer):
        raise InputError("Give a bonus for each worker, for each answer, or both.", field="each")
    with locked(admin.project):
        finished = workers_of(crowd).filter(state=State.FINISHED, member__set_aside=False)
        chosen = choose_workers(crowd, workers=workers) if workers else finished
        earlier = PayLine.objects.filter(pay_list__crowd=crowd, pay_list__kind=kind)
        listed = dict(earlier.values_list("worker").annotate(Sum("cents")))
        lines = []
        for worker in (one for one in chosen if one.submission):
            total = (each or 0) + (per_answer or Decimal(0)) * worker.member.answered
            owed = int((100 * total).to_integral(ROUND_HALF_UP)) - listed.get(worker.pk, 0)
            if owed > 0 if is_bonus else worker.pk not in listed:
                lines.append(PayLine(worker=worker, cents=owed if is_bonus else 0))
        if not lines:
            raise ConflictError(
                "Nobody is owed more than earlier lists gave them, so no list was made."
                if is_bonus
                else "Nobody has finished who is not on an earlier list, so no list was made."
            )
        made = crowd.pay_lists.create(kind=kind, author=admin)
        for line in lines:
            line.pay_list = made
        PayLine.objects.bulk_create(lines)
        detail = f'Listed {counted(len(lines), "worker")} of "{crowd.name}" for {kind}'
        audit.record(admin.project, "download", detail, by=admin)
    return made


def pay_lists_of(crowd: Crowd) -> QuerySet[Any]:
    return crowd.pay_lists.annotate(people=Count("lines"), cents=Sum("lines__cents", default=0))


def describe_pay_list(pay_list: Any) -> dict[str, Any]:
    """Describe one of `pay_lists_of`."""
    return {
        "id": pay_list.pk,
        "kind": pay_list.kind,
        "created_at": pay_list.created_at,
        "workers": pay_list.people,
        "total": _in_units(pay_list.cents) if pay_list.kind == PayList.Kind.BONUS else None,
    }


def pay_list_text(pay_list: PayList) -> str:
    """Return the lines as Prolific takes them: by submission, and without a header."""
    lines = pay_list.lines.exclude(worker__submission="").order_by("worker")
    return "".join(
        f"{submission},{_in_units(cents)}\n" if cents else f"{submission}\n"
        for submission, cents in lines.values_list("worker__submission", "cents")
    )


def _in_units(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
