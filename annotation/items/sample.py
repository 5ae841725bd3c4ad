"""Which texts of a corpus have copies, and how the blind sample stands to them."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Avg, Count, Q, QuerySet

from annotation.db import sql
from annotation.items.chances import chance_by_copies, copies_at
from annotation.models import Item, Project


class RepeatedTexts(NamedTuple):
    """The texts that have enough copies for a higher chance, by fingerprint."""

    # The chance that a blind copy had.
    chance: dict[int, float]
    # For texts that must be checked: the share of the copies that are blind, as a rule all.
    checked_share: dict[int, float]
    # The mean chance of the other blind items that have been answered.
    usual_chance: float

    @property
    def shortfall(self) -> str | None:
        """Say why the blind sample cannot speak for the corpus, if it lacks a common text."""
        if all(self.checked_share.values()):
            return None
        return (
            "A text with many copies is missing from the blind sample, "
            "so the sample does not speak for the corpus."
        )


def copy_counts(items: QuerySet[Item], *, over: float) -> QuerySet[Item, tuple[int, int]]:
    """Give the fingerprint and the number of copies of each text that has more than `over`."""
    counted = items.values_list("fingerprint").annotate(copies=Count("*")).order_by()
    return counted.filter(copies__gt=int(over))


def with_copies(items: QuerySet[Item]) -> QuerySet[Item]:
    """Narrow the items to those that share their text with another."""
    return items.filter(fingerprint__in=copy_counts(items, over=1).values("fingerprint"))


def of_texts(fingerprints: Sequence[int] | None) -> Q:
    """Select the rows that have one of these fingerprints, or with None all."""
    return Q() if fingerprints is None else Q(fingerprint__in=sql.listed(fingerprints or [-1]))


def repeated_texts(project: Project, among: Sequence[int] | None = None) -> RepeatedTexts:
    """Find the texts whose copies make them likelier to be blind, of all or `among` these."""
    size, found = project.item_count, RepeatedTexts({}, {}, project.blind_chance or 1)
    # At a share of 1, the common texts of earlier draws still matter.
    over = min(copies_at(project.blind_chance, size), copies_at(1, size) - 1)
    repeated = copy_counts(project.stored_items.filter(of_texts(among)), over=over).values(
        "fingerprint"
    )
    # Items with imported answers have no chance, and are not in the draw.
    drawn = project.items.filter(fingerprint__in=repeated, chance__gt=0).values_list("fingerprint")
    is_blind = Q(blind=True)
    for text, copies, blind, chance in drawn.annotate(
        copies=Count("*"), drawn=Count("id", filter=is_blind), mean=Avg("chance", filter=is_blind)
    ):
        if chance_by_copies(copies, size) == 1:
            chance = found.checked_share[text] = blind / copies
        if chance:
            found.chance[text] = chance
    if not found.chance:
        return found
    others = project.items.filter(is_blind, answer_count__gt=0).exclude(fingerprint__in=repeated)
    usual = others.aggregate(mean=Avg("chance"))["mean"]
    return found._replace(usual_chance=usual or found.usual_chance)
