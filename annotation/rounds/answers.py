"""Which answers are a round's, and which codebook they are read under."""

from collections.abc import Sequence

from django.db.models import Max, Q, QuerySet

from annotation.codebook import Codebook
from annotation.models import Assignment, PilotItem, Revision, Round


def in_round(round: Round) -> Q:
    """Select the round's assignments, by way of its items, since those have an index."""
    if round.is_pilot:
        return Q(item__in=round.draws.values("item"), round=round.number)
    sent_back = round.project.stored_items.filter(round__gte=round.number)
    return Q(item__in=sent_back.values("id"), round=round.number)


def in_rounds(rounds: Sequence[Round]) -> Q:
    """Select the assignments of any of these rounds."""
    if all(round.is_pilot for round in rounds):
        # With an OR, the database would read every assignment.
        drawn = PilotItem.objects.filter(round__in=rounds).values("item")
        return Q(item__in=drawn, round__in=[round.number for round in rounds])
    return Q(*map(in_round, rounds), _connector=Q.OR)


def assignments_of(round: Round) -> QuerySet[Assignment]:
    """Return the round's own work: no checks, repeats or training."""
    kinds = [*Assignment.KINDS_FOR_GOLD, Assignment.Kind.PILOT]
    return Assignment.objects.filter(in_round(round), kind__in=kinds)


def version_of(round: Round) -> int:
    """Return the version of the codebook that the round's answers are read under.

    For a pilot it is that of its last answer, so that no later merge of labels flatters it.
    """
    project = round.project
    if not round.is_pilot:
        return project.version
    sent = Revision.objects.filter(assignment__in=assignments_of(round), answers__isnull=False)
    last = sent.aggregate(version=Max("version"), at=Max("assignment__changed_at"))
    if last["at"] is None:
        return round.version or project.version
    # A page that was left open sends an older number than the one that its answer was read under.
    in_force = project.versions.filter(created_at__lte=last["at"]).aggregate(last=Max("number"))
    return max(last["version"], in_force["last"] or 1)


def codebook_of(round: Round) -> Codebook:
    return round.project.codebook_at(version_of(round))
