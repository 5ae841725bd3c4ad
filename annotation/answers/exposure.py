"""Who has seen what. An answer stops counting for reliability once its author has seen another."""

from collections.abc import Iterable, Sequence

from django.db.models import Exists, Max, OuterRef, Q

from annotation import clock
from annotation.answers.gold import BATCH, settle
from annotation.db import sql
from annotation.db.locks import locked
from annotation.items.sample import with_copies
from annotation.models import Assignment, Item, Member, PilotItem, Project, SeenText

Status = Assignment.Status
# Stands for the target of a seen text once its item is deleted.
_ANY_TARGET = "*"

# True of an item `i` that its member `m` has seen without a row of their own saying so.
SEEN_IN_BULK = (
    "(i.public OR i.id <= m.saw_predictions_to "
    "OR COALESCE(i.labelled_at <= m.saw_labels_at, FALSE))"
)
# True of an item `i` if `m` has seen any copy of its text. It is still served, since it needs gold.
SEEN_AS_A_COPY = (
    "(EXISTS (SELECT 1 FROM annotation_seentext s WHERE s.member_id = m.id "
    f"AND s.fingerprint = i.fingerprint AND s.target IN (i.target, '{_ANY_TARGET}')) "
    "OR EXISTS (SELECT 1 FROM annotation_item twin WHERE twin.project_id = i.project_id "
    "AND twin.fingerprint = i.fingerprint AND twin.target = i.target AND twin.public))"
)


def reveal(member: Member, item_ids: Sequence[int]) -> None:
    """Record that a member is about to see these items' answers, gold or predictions."""
    for batch in sql.batches(item_ids, BATCH):
        own = member.assignments.filter(item__in=batch)
        known = set(own.filter(exposed=True).values_list("item", "round"))
        rounds = member.project.items.filter(id__in=batch).values_list("id", "round")
        if news := [pair for pair in rounds if pair not in known]:
            _record(member, news)


def reveal_pilot_items(member: Member, item_rounds: Sequence[tuple[int, int]]) -> None:
    """Record that a member is about to see the answers of these items in these pilots.

    The study still serves them the items, which need gold, but does not measure their answers.
    """
    for batch in sql.batches(item_rounds, BATCH):
        with locked(member.project):
            _mark_exposed(member, batch, Assignment.Kind.PILOT)


def note_seen_texts(member: Member, texts: Iterable[tuple[int, str]]) -> None:
    """Record that the member has seen labels for these pairs of a fingerprint and a target.

    Their answers to any item with such a text no longer count, whenever that item is loaded.
    """
    _store_seen_texts(member.project, ((member.pk, *text) for text in texts))


def forget_targets(project: Project, item_ids: Sequence[int]) -> None:
    """Drop the targets of items that are about to be deleted, and keep that their texts were seen.

    The caller holds the project's lock.
    """
    ids = sql.listed(item_ids)
    deleted = Item.objects.filter(id__in=ids).exclude(target="")
    staying = project.stored_items.exclude(id__in=ids)
    seen = SeenText.objects.filter(
        ~Exists(staying.filter(fingerprint=OuterRef("fingerprint"), target=OuterRef("target"))),
        member__in=project.members.all(),
        fingerprint__in=deleted.values("fingerprint"),
    ).exclude(target__in=["", _ANY_TARGET])
    texts = [(*text, _ANY_TARGET) for text in seen.values_list("member", "fingerprint")]
    seen.delete()
    _store_seen_texts(project, texts)


def cover_copies(project: Project) -> None:
    """Extend to a text's copies whatever else says that it was seen.

    That is an export, a suggestion on a text that has since become blind, or an assignment from a
    load or an archive. Call it whenever copies have arrived or their draw has changed.
    """
    copied = with_copies(project.stored_items.all())
    for member in project.members.filter(
        Q(saw_labels_at__isnull=False) | Q(saw_predictions_to__gt=0)
    ):
        _cover_exported_copies(member)
    blind_copy = project.stored_items.filter(fingerprint=OuterRef("item__fingerprint"), blind=True)
    seen = Assignment.objects.filter(
        Q(exposed=True) | Q(Exists(blind_copy), assisted=True), item__in=copied
    )
    texts = seen.values_list("member", "item__fingerprint", "item__target").distinct()
    _store_seen_texts(project, list(texts))


def reveal_all(member: Member, *, predictions: bool = False) -> None:
    """Record that a member is about to get every answer and gold label, or every prediction."""
    project = member.project
    latest = project.stored_items.aggregate(at=Max("labelled_at"))["at"]
    with locked(project):
        if predictions:
            member.saw_predictions_to = project.last_item_id
        else:
            member.saw_labels_at = clock.now_after(latest, member.saw_labels_at)
        member.save(update_fields=["saw_predictions_to" if predictions else "saw_labels_at"])
        held = member.assignments.filter(status=Status.HELD)
        seen = held if predictions else held.exclude(item__labelled_at=None)
        reveal(member, list(seen.values_list("item", flat=True)))
    if not predictions:
        piloted = Assignment.objects.filter(
            item__in=PilotItem.objects.filter(round__project=project).values("item"),
            kind=Assignment.Kind.PILOT,
            status=Status.ANSWERED,
        )
        reveal_pilot_items(member, list(piloted.values_list("item", "round").distinct()))
    _cover_exported_copies(member)


def may_still_be_given(member: Member) -> Q:
    """Select the items whose answers, gold and predictions a page should hide until asked.

    It selects none for a member who does not annotate.
    """
    if not member.annotates or member.status == Member.Status.REMOVED:
        return Q(pk__in=[])
    own = Assignment.objects.filter(item=OuterRef("pk"), member=member, round=OuterRef("round"))
    finished = own.filter(status__in=[Status.ANSWERED, Status.SKIPPED, Status.SEEN])
    # Others' holds can run out, so an item with no free place just now may still come.
    unfinished: Q = (
        Q(state=Item.State.OPEN)
        | Q(vacancies__gt=0)
        | Q(Exists(Assignment.objects.filter(item=OuterRef("pk"), status=Status.HELD)))
    )
    if member.project.has_pilot:
        drawn = PilotItem.objects.filter(item=OuterRef("pk"), round__ended_at=None)
        unfinished |= Q(Exists(drawn))
    new: Q = unfinished & ~Exists(finished) & Q(public=False, id__gt=member.saw_predictions_to)
    if member.project.codebook.is_plain:
        return new
    return new | Q(Exists(own.filter(due__isnull=False, exposed=False)))


def _record(member: Member, item_rounds: list[tuple[int, int]]) -> None:
    own = member.assignments.filter(item__in=[id for id, _ in item_rounds])
    with locked(member.project):
        held = list(own.filter(status=Status.HELD).values_list("item", flat=True))
        own.filter(status__in=[Status.HELD, Status.RELEASED]).update(status=Status.SEEN)
        _mark_exposed(member, item_rounds, Assignment.Kind.WORK)
        settle(member.project, held)


def _mark_exposed(member: Member, item_rounds: list[tuple[int, int]], kind: str) -> None:
    item_ids = [id for id, _ in item_rounds]
    member.assignments.filter(item__in=item_ids).update(exposed=True)
    seen = {"member": member, "kind": kind, "status": Status.SEEN, "exposed": True}
    Assignment.objects.bulk_create(
        (Assignment(item_id=id, round=round, **seen) for id, round in item_rounds),
        ignore_conflicts=True,
    )
    items = Item.objects.filter(id__in=item_ids)
    note_seen_texts(member, set(items.values_list("fingerprint", "target")))


def _cover_exported_copies(member: Member) -> None:
    exported = Q(id__lte=member.saw_predictions_to)
    if member.saw_labels_at:
        exported |= Q(labelled_at__lte=member.saw_labels_at)
    seen = with_copies(member.project.stored_items.all()).filter(exported)
    note_seen_texts(member, list(seen.values_list("fingerprint", "target").distinct()))


def _store_seen_texts(project: Project, rows: Iterable[tuple[int, int, str]]) -> None:
    for batch in sql.batches(rows, BATCH):
        with locked(project):
            sql.execute_many(
                "INSERT INTO annotation_seentext (member_id, fingerprint, target) "
                "VALUES (%s, %s, %s) ON CONFLICT DO NOTHING",
                batch,
            )


def names_shown(project: Project, item: Item) -> bool:
    """Whether curators are told who gave the item's answers, which could sway a decision."""
    return project.show_names or item.state == Item.State.DECIDED
