"""The seeded draws that decide which items are blind, and in what order all are served."""

import math
from hashlib import blake2b

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation import sql
from annotation.codebook import fold
from annotation.jobs.wanting import want_if_large
from annotation.locking import locked
from annotation.models import Assignment, Item, Job, Project
from annotation.work import rules
from annotation.work.standing import BATCH, settle, settle_all

MIN_BLIND_ITEMS = 50
# Draws are whole numbers below this, which a float holds exactly.
DRAWS = 2**52
POSITION_BITS = 20


def fingerprint(project: Project, text: str) -> int:
    """The same for texts that differ only in case and spacing."""
    return _draw(project, fold(text))


def is_blind(fingerprint: int, chance: float) -> bool:
    return fingerprint < chance * DRAWS


def unit(document: str | None, key: str, target: str) -> str:
    """The name of what is served as one: the item's document, or the item."""
    return document or f"{key}\n{target}"


def rank(project: Project, unit: str, position: int) -> int:
    """Documents, or items without one, come in random order; sentences in their own."""
    return (_draw(project, f"rank {unit}") >> 12 << POSITION_BITS) + position


def share_changed(project: Project) -> None:
    """The caller holds the project's lock. Until a job reaches an item, its old draw stands."""
    if not want_if_large(project, "redraw", project.item_count):
        redraw(project)


def redraw(project: Project) -> None:
    """Give the items that nobody has been served the chance that the project needs now.

    It takes the project's lock for a batch at a time.
    """
    if _set_chance(project):
        _apply_chance(project)


def redraw_job(job: Job) -> None:
    assert job.project
    _set_chance(job.project)
    _apply_chance(job.project)


def draw_for_staged(project: Project) -> None:
    """Make the draws of a load final, before anyone can be served its items."""
    redraw(project)
    _follow_duplicates(project, project.last_item_id)


def _draw(project: Project, text: str) -> int:
    digest = blake2b(text.encode(errors="replace"), digest_size=8, key=project.seed.to_bytes(8))
    return int.from_bytes(digest.digest()) % DRAWS


def _touched() -> Exists:
    """Someone has been served this item or a duplicate of it, or has seen their labels."""
    return Exists(
        Assignment.objects.filter(
            item__project=OuterRef("project"), item__fingerprint=OuterRef("fingerprint")
        )
    )


def _chance_needed(project: Project, items: QuerySet[Item]) -> float:
    """The blind share, or as much more as it takes to reach the least number of blind items."""
    share = project.blind_share
    if not share:
        return 0
    by_share = items.filter(fingerprint__lt=share * DRAWS).filter(Q(blind=True) | ~_touched())
    if by_share[:MIN_BLIND_ITEMS].count() == MIN_BLIND_ITEMS:
        return share
    missing = MIN_BLIND_ITEMS - items.filter(_touched(), blind=True)[:MIN_BLIND_ITEMS].count()
    if not missing:
        return share
    draws = items.exclude(_touched()).order_by("fingerprint").values_list("fingerprint", flat=True)
    lowest = list(draws[: missing + 1])
    return max(share, (lowest[missing - 1] + 1) / DRAWS) if len(lowest) > missing else 1


def _set_chance(project: Project) -> bool:
    """Tells whether it changed."""
    share, chance = project.blind_share, _chance_needed(project, project.stored_items.all())
    with locked(project):
        # Whoever has changed the share meanwhile sees to the chance.
        if share != project.blind_share or chance == project.blind_chance:
            return False
        project.blind_chance = chance
        project.save(update_fields=["blind_chance"])
        # In case this process is killed halfway.
        want_if_large(project, "redraw", project.item_count)
    return True


def _apply_chance(project: Project) -> None:
    behind = project.stored_items.exclude(chance=project.blind_chance).order_by("id")
    # By fingerprint, so that duplicates change together.
    for batch in sql.batches(list(behind.values_list("fingerprint", flat=True)), BATCH):
        with locked(project):
            chance = project.blind_chance
            items = project.stored_items.filter(fingerprint__in=sql.listed(batch))
            _set_blind(project, items.exclude(chance=chance).exclude(_touched()), chance)


def _set_blind(project: Project, items: QuerySet[Item], chance: float) -> None:
    drawn = Q(fingerprint__lt=math.ceil(chance * DRAWS))
    flipped = items.filter(Q(blind=True) ^ drawn)
    # Where a blind item needs no more answers than another, only those with gold can reopen.
    same_need = rules.required_answers(project, blind=True) == project.per_item
    ids = list((flipped.exclude(gold=None) if same_need else flipped).values_list("id", flat=True))
    items.update(blind=drawn, chance=chance)
    settle_all(project, ids)


def _follow_duplicates(project: Project, new_after: int) -> None:
    """A new item shares the draw of a duplicate that was served under another chance."""
    if not new_after:
        return
    twins = sql.rows(
        "SELECT DISTINCT new.id, old.blind, old.chance FROM annotation_item new "
        "CROSS JOIN annotation_item old WHERE new.project_id = %s AND new.id > %s "
        "AND old.project_id = new.project_id AND old.fingerprint = new.fingerprint "
        "AND old.id + 0 <= %s AND old.chance <> new.chance "
        # One that was loaded with answers has its draw from them.
        "AND new.answer_count = 0",
        [project.pk, new_after, new_after],
    )
    for batch in sql.batches(twins, BATCH):
        with locked(project):
            sql.execute_many(
                "UPDATE annotation_item SET blind = %s, chance = %s WHERE id = %s",
                [(blind, chance, id) for id, blind, chance in batch],
            )
            settle(project, [id for id, _, _ in batch])
