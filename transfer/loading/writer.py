"""Write a plan in short transactions, so that people keep annotating.

New items stay out of sight, with their answers and gold, until the last transaction. Changes to
items that were there before are recorded as they are made, so that they can be taken back.
"""

from collections import Counter
from functools import cache
from typing import Any

from django.db import connection
from django.db.models import Q
from django.utils import timezone

from annotation import audit, label_sets
from annotation.answers.exposure import note_seen_texts, reveal
from annotation.answers.gold import NewGold, write_gold
from annotation.codebook import LabelIds
from annotation.db import sql
from annotation.db.locks import locked
from annotation.items import additions
from annotation.jobs.due import changed, want
from annotation.models import Assignment, Item, Load, Member, Project
from annotation.progress import Progress
from annotation.team.headcount import recount_team
from classifier.predictions.prediction_rows import NewPrediction
from transfer.loading import predictions, rollback
from transfer.loading.given import Given
from transfer.loading.item_matcher import Ref
from transfer.loading.models import Upload
from transfer.loading.planner import CURATED, Plan, first_coding
from transfer.loading.summaries import outcome

_ITEMS_PER_BATCH = 2_500
_LABELLED_PER_BATCH = 500
_ANSWER_COLUMNS = ("label_set_id", "measured_id", "exposed", "assisted", "imported", "kind")
_SHARED_COLUMNS = ("status", "load_id", "version", "answered_at", "changed_at")


def store(upload: Upload, plan: Plan, progress: Progress) -> None:
    """All or nothing. The caller holds `one_load_at_a_time`."""
    try:
        _Writer(upload, plan, progress).write()
    except BaseException:
        rollback.take_back_unfinished(upload.project)
        raise


class _Writer:
    def __init__(self, upload: Upload, plan: Plan, progress: Progress) -> None:
        self.upload, self.plan, self.progress = upload, plan, progress
        self.project = project = upload.project
        self.set_id = cache(lambda labels: _label_set_id(project, labels))
        self.new_ids: list[int] = []
        self.member_ids: dict[str, int] = {}
        self.now: Any = None

    def write(self) -> None:
        self._begin()
        with sql.in_bulk():
            self._write_batches()
        self._finish()
        self._note_seen_gold()

    def _write_batches(self) -> None:
        plan, project = self.plan, self.project
        labelled = sorted(
            {*plan.answers, *plan.skips, *plan.gold}, key=lambda ref: (ref > 0, abs(ref))
        )
        done, total = 0, len(plan.items) + 2 * len(labelled)
        for items in sql.batches(plan.items, _ITEMS_PER_BATCH):
            additions.stage(project, items)
            self.progress("Storing items", (done := done + len(items)) / total)
        if labelled or plan.predictions:
            staged = project.stored_items.filter(id__gt=self.upload.after_item_id)
            self.new_ids = list(staged.order_by("id").values_list("id", flat=True))
        for refs in sql.batches(labelled, _LABELLED_PER_BATCH):
            with locked(project):
                self._write_labels(refs)
            self.progress("Storing labels", (done := done + 2 * len(refs)) / total)
        for name, predicted in plan.predictions.items():
            self.progress("Storing predictions", 1)
            rows = (NewPrediction(self._id(ref), labels, sure) for ref, labels, sure in predicted)
            predictions.store(self.upload, name, rows)

    def _id(self, ref: Ref) -> int:
        return ref if ref > 0 else self.new_ids[~ref]

    def _begin(self) -> None:
        upload, project = self.upload, self.project
        with locked(project):
            known = set(project.members.values_list("name", flat=True))
            names = [name for name in self.plan.new_names if name not in known]
            members = Member.objects.bulk_create(Member(project=project, name=n) for n in names)
            if members:
                recount_team(project)
            self.member_ids = dict(project.members.values_list("name", "id"))
            upload.load = Load.objects.create(
                project=project, author=upload.author, name=upload.name
            )
            # All that it writes bears this one time, by which undoing tells it from later work.
            self.now = connection.ops.adapt_datetimefield_value(upload.load.created_at)
            upload.new_member_ids = [member.pk for member in members]
            upload.after_item_id, upload.last_item_id = project.last_item_id, None
            upload.save()
            if project.item_count:
                want(project, "watch_load")

    def _write_labels(self, refs: list[Ref]) -> None:
        old_ids = [ref for ref in refs if ref > 0]
        items_before = list(Item.objects.filter(id__in=old_ids).values(*rollback.ITEM_FIELDS))
        answers = {
            self._id(ref): self.plan.answers[ref] for ref in refs if ref in self.plan.answers
        }
        assignments_before = self._write_answers(answers, old_ids)
        self._write_skips([ref for ref in refs if ref in self.plan.skips])
        ids = [self._id(ref) for ref in refs]
        sql.execute(
            "INSERT INTO annotation_revision (assignment_id, member_id, label_set_id, version, "
            "created_at) SELECT id, member_id, label_set_id, version, changed_at "
            f"FROM annotation_assignment WHERE item_id IN ({sql.marks(ids)}) "
            "AND load_id = %s ORDER BY id",
            [*ids, self.upload.load_id],
        )
        self._mark_blind(answers, {item["id"] for item in items_before if item["answer_count"]})
        # A decision made since the plan stands like any other.
        curated = {item["id"] for item in items_before if item["state"] in CURATED}
        assert self.upload.load
        at = self.upload.load.created_at
        golds = [
            NewGold(self._id(ref), Item.State.IMPORTED, self.set_id(self.plan.gold[ref]), at)
            for ref in refs
            if ref in self.plan.gold and (self.plan.replace or ref not in curated)
        ]
        if old_ids:
            rollback.remember(self.upload, items_before, assignments_before)
        write_gold(self.project, golds, others=ids)

    def _write_answers(
        self, answers: dict[int, dict[str, Given]], old_ids: list[int]
    ) -> list[dict[str, Any]]:
        """Give the assignments that were changed, as they were."""
        if not answers:
            return []
        existing = {
            (row["item_id"], row["member_id"]): row
            for row in first_coding(old_ids).values(
                "item_id", "member_id", *rollback.ASSIGNMENT_FIELDS
            )
        }
        shared = ("answered", self.upload.load_id, self.project.version, self.now, self.now)
        inserts, before, gained = [], [], Counter[int]()
        for item_id, by_name in answers.items():
            for name, given in by_name.items():
                member_id = self.member_ids[name]
                old = existing.get((item_id, member_id))
                was_answered = old is not None and old["status"] == Assignment.Status.ANSWERED
                if old is None:
                    inserts.append((item_id, member_id, *self._columns(given), *shared))
                elif self.plan.replace or not was_answered:
                    self._overwrite(old, given, shared)
                    before.append({name: old[name] for name in rollback.ASSIGNMENT_FIELDS})
                gained[member_id] += not was_answered
        sql.insert_many(
            Assignment, ("item_id", "member_id", *_ANSWER_COLUMNS, *_SHARED_COLUMNS), inserts
        )
        sql.execute_many(
            "UPDATE annotation_member SET answered = answered + %s WHERE id = %s",
            [(count, member_id) for member_id, count in gained.items()],
        )
        return before

    def _write_skips(self, refs: list[Ref]) -> None:
        skips = [
            (self._id(ref), self.member_ids[name]) for ref in refs for name in self.plan.skips[ref]
        ]
        sql.execute_many(
            "INSERT INTO annotation_assignment (item_id, member_id, status, load_id, "
            "changed_at) VALUES (%s, %s, 'skipped', %s, %s) ON CONFLICT DO NOTHING",
            [(*skip, self.upload.load_id, self.now) for skip in skips],
        )

    def _columns(self, given: Given) -> tuple[Any, ...]:
        is_exposed = given.measured != given.labels
        measured = self.set_id(given.measured)
        kind = "tiebreak" if given.tiebreak else "work"
        return self.set_id(given.labels), measured, is_exposed, given.assisted, given.imported, kind

    def _overwrite(self, old: dict[str, Any], given: Given, shared: tuple[Any, ...]) -> None:
        values = dict(
            zip(_ANSWER_COLUMNS + _SHARED_COLUMNS, self._columns(given) + shared, strict=True)
        )
        if old["status"] == Assignment.Status.ANSWERED and not old["imported"]:
            # What the person answered here on their own stays what reliability counts.
            values = {name: values[name] for name in ("label_set_id", "load_id", "changed_at")}
        sql.execute(
            f"UPDATE annotation_assignment SET {', '.join(f'{name} = %s' for name in values)} "
            "WHERE id = %s",
            [*values.values(), old["id"]],
        )

    def _mark_blind(self, answers: dict[int, dict[str, Given]], had_answers: set[int]) -> None:
        """Imported answers take an item out of the blind sample; exported ones bring a draw."""
        imported: list[int] = []
        blind: list[int] = []
        seen: list[int] = []
        for item_id, by_name in answers.items():
            if any(given.imported for given in by_name.values()):
                imported.append(item_id)
            elif item_id not in had_answers:
                (blind if any(given.blind for given in by_name.values()) else seen).append(item_id)
        Item.objects.filter(id__in=imported).update(blind=False, chance=0)
        Item.objects.filter(id__in=blind).update(blind=True, chance=self.project.blind_share or 1)
        Item.objects.filter(id__in=seen).update(blind=False)

    def _finish(self) -> None:
        upload, project, plan = self.upload, self.project, self.plan
        with additions.publishing(project):
            if plan.steered:
                Project.objects.filter(pk=project.pk).update(model_influenced=True)
            if plan.answers or plan.skips or plan.gold:
                recount_team(project)
                changed(project, "answers", "gold")
            Load.objects.filter(upload=upload).update(finished_at=timezone.now())
            upload.status, upload.last_item_id = Upload.Status.LOADED, project.last_item_id
            upload.save()
            audit.record(
                project, "data", f"{upload.name}: {outcome(plan.summary)}", by=upload.author
            )

    def _note_seen_gold(self) -> None:
        """Whoever uploads gold has seen it. Of its items, only blind ones could be served."""
        if author := self.upload.author:
            author.project.refresh_from_db(fields=["last_item_id"])
            for ids in sql.batches(map(self._id, self.plan.gold), _LABELLED_PER_BATCH):
                own = Q(blind=True) | Q(assignments__member=author)
                at_stake = Item.objects.filter(own, id__in=ids).values_list("id", flat=True)
                reveal(author, list(set(at_stake)))
                note_seen_texts(
                    author, Item.objects.filter(id__in=ids).values_list("fingerprint", "target")
                )


def _label_set_id(project: Project, labels: LabelIds | None) -> int | None:
    return None if labels is None else label_sets.store(project, labels)
