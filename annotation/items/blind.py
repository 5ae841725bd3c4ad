"""The seeded draw that decides which items are blind. Copies of a text share it."""

from typing import NamedTuple

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet

from annotation.answers import exposure, gold_rules
from annotation.answers.gold import BATCH, settle
from annotation.codebook import fold
from annotation.db import sql
from annotation.db.locks import locked
from annotation.items import order
from annotation.items.chances import DRAWS, MIN_BLIND_TEXTS, chance_by_copies, copies_at, draw
from annotation.items.sample import copy_counts, with_copies
from annotation.jobs.due import want_if_large
from annotation.models import Assignment, Item, Job, Project


class Draw(NamedTuple):
    blind: bool
    chance: float


def fingerprint(project: Project, text: str) -> int:
    """Return a text's draw, which is the same for texts that differ only in case and spacing."""
    return draw(project.seed, fold(text))


def is_blind(fingerprint: int, chance: float) -> bool:
    return fingerprint < chance * DRAWS


def share_changed(project: Project) -> None:
    """Draw again for a new blind share, in a job if need be. The caller holds the lock."""
    if not want_if_large(project, "redraw", project.item_count * len(project.codebook.in_use)):
        redraw(project)


def redraw(project: Project) -> None:
    """Give the items that nobody has been served the chance that they need now, and their turn.

    It takes the project's lock for a batch at a time.
    """
    _draw_again(project)
    order.spread_blind_items(project)


def redraw_job(job: Job) -> None:
    assert job.project
    redraw(job.project)


def draw_for_staged(project: Project) -> None:
    """Make the draws of a load final, before anyone can be served its items."""
    _draw_again(project)
    # A small load must not wait while all the blind items of a large project trade places.
    with locked(project):
        moves = project.blind_first or project.documents.exists()
        later = moves and want_if_large(project, "redraw", project.item_count)
    if not later:
        order.spread_blind_items(project)


def withdraw(project: Project, item_ids: list[int]) -> None:
    """Take the texts of a pilot that was discussed out of the blind sample, and top that up.

    They were drawn at random, so the rest is still a random sample, with its chances as they were.
    A text stays if the study has begun on it. The caller holds the lock.
    """
    texts = Item.objects.filter(id__in=sql.listed(item_ids or [0])).values("fingerprint")
    copies = project.stored_items.filter(fingerprint__in=texts)
    begun = copies.filter(answer_count__gt=0).values("fingerprint")
    leaving = copies.filter(blind=True).exclude(fingerprint__in=begun)
    ids = list(leaving.values_list("id", flat=True))
    for batch in sql.batches(ids, BATCH):
        Item.objects.filter(id__in=sql.listed(batch)).update(blind=False)
        settle(project, batch)
        order.restore_ranks(project, order.unserved(Item.objects.filter(id__in=sql.listed(batch))))
    if ids:
        share_changed(project)


def _draw_again(project: Project) -> None:
    items = project.stored_items.all()
    # Most corpora have none, and are spared several more counts of every text.
    size, has_copies = items.count(), copy_counts(items, over=1).exists()
    _set_chance(project, size)
    chance = project.blind_chance
    changed = _changed_draws(items, chance, size=size, has_copies=has_copies)
    for batch in sql.batches(changed, BATCH):
        with locked(project):
            # Whoever has changed the chance meanwhile sees to the items.
            if chance != project.blind_chance:
                break
            _store_draws(project, dict(batch))
    if has_copies:
        exposure.cover_copies(project)


def _touched() -> Q:
    """Return the condition that someone has been served an item, or has seen its labels.

    A pilot leaves the draw as it would be without it, until someone sees the others' answers.
    """
    own = Assignment.objects.filter(item=OuterRef("pk"))
    return Q(Exists(own.exclude(kind=Assignment.Kind.PILOT, exposed=False)))


def _chance_needed(project: Project, size: int) -> float:
    """Return the blind share, or as much more as the least number of blind texts takes."""
    share = project.blind_share
    if not share:
        return 0
    if size < MIN_BLIND_TEXTS:
        return 1
    texts = (
        project.stored_items.values("fingerprint")
        .alias(
            touched=Count("id", filter=_touched()),
            kept=Count("id", filter=_touched() & Q(blind=True)),
        )
        .annotate(copies=Count("*"))
        .order_by("fingerprint")
    )
    by_share = texts.filter(fingerprint__lt=share * DRAWS).filter(Q(touched=0) | Q(kept__gt=0))
    if len(by_share[:MIN_BLIND_TEXTS]) == MIN_BLIND_TEXTS:
        return share
    kept = project.stored_items.filter(_touched(), blind=True).values("fingerprint").distinct()
    missing = MIN_BLIND_TEXTS - len(kept[:MIN_BLIND_TEXTS])
    if not missing:
        return share
    lowest = [text["fingerprint"] for text in texts.filter(touched=0)[: missing + 1]]
    return max(share, (lowest[missing - 1] + 1) / DRAWS) if len(lowest) > missing else 1


def _set_chance(project: Project, size: int) -> None:
    share, chance = project.blind_share, _chance_needed(project, size)
    with locked(project):
        # Whoever has changed the share meanwhile sees to the chance.
        if share == project.blind_share and chance != project.blind_chance:
            project.blind_chance = chance
            project.save(update_fields=["blind_chance"])
            # In case this process is killed halfway.
            want_if_large(project, "redraw", project.item_count)


def _changed_draws(
    items: QuerySet[Item], chance: float, *, size: int, has_copies: bool
) -> list[tuple[int, Draw]]:
    """Find the untouched items whose draw is not the one that their text has now."""
    at_stake, copies, kept = items.exclude(chance=chance), {}, {}
    if has_copies:
        copied = with_copies(items)
        copies = dict(copy_counts(items, over=copies_at(chance, size))) if chance else {}
        at_stake, kept = at_stake | copied, _kept_draws(copied)
    at_stake = at_stake.exclude(_touched())
    changed = []
    for id, text, *old in at_stake.values_list("id", "fingerprint", "blind", "chance").iterator():
        new = kept.get(text) or Draw(is_blind(text, chance), chance)
        if text in copies and (raised := chance_by_copies(copies[text], size)) > new.chance:
            new = Draw(new.blind or is_blind(text, raised), raised)
        if new != tuple(old):
            changed.append((id, new))
    return sorted(changed)


def _kept_draws(items: QuerySet[Item]) -> dict[int, Draw]:
    """Read the draw of each text that has been served, which its other copies follow.

    An item with imported answers has no chance, and does not take its copies out of the sample.
    """
    served = items.filter(_touched(), chance__gt=0).values_list("fingerprint")
    found = served.annotate(drawn=Count("id", filter=Q(blind=True)), highest=Max("chance"))
    return {text: Draw(drawn > 0, chance) for text, drawn, chance in found}


def _store_draws(project: Project, draws: dict[int, Draw]) -> None:
    """Store the draws of the items that are still untouched. The caller holds the lock."""
    untouched = Item.objects.filter(id__in=sql.listed(list(draws))).exclude(_touched())
    found = list(untouched.values_list("id", "blind", "labelled_at"))
    sql.execute_many(
        "UPDATE annotation_item SET blind = %s, chance = %s WHERE id = %s",
        [(*draws[id], id) for id, _, _ in found],
    )
    flipped = {id: labelled for id, was_blind, labelled in found if draws[id].blind != was_blind}
    # Where a blind item needs no more answers than another, only those with gold can reopen.
    same_need = gold_rules.required_answers(project, blind=True) == project.per_item
    settle(project, [id for id, labelled in flipped.items() if labelled or not same_need])
    if (freed := [id for id in flipped if not draws[id].blind]) and project.documents.exists():
        order.restore_ranks(project, Item.objects.filter(id__in=sql.listed(freed)))
