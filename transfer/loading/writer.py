"""Write a plan in short transactions, so that people keep annotating.

New items stay out of sight, with their answers and gold, until the last transaction. Changes to
items that were there before are recorded as they are made, so that they can be taken back.
"""

from collections import defaultdict
from functools import cache

from django.db.models import Q
from django.utils import timezone

from annotation import audit
from annotation.answers.exposure import note_seen_texts, reveal
from annotation.answers.gold import NewGold, write_gold
from annotation.answers.model_labels import store_model_labels
from annotation.answers.values import store_values
from annotation.codebook import Value
from annotation.db import sql
from annotation.db.locks import locked
from annotation.formats.files.documents import IN_REPLY_TO
from annotation.items import additions
from annotation.jobs.due import changed, want
from annotation.models import Item, Load, Member, Project
from annotation.progress import Progress
from annotation.projects.project_settings import show_metadata
from annotation.team.headcount import recount_team
from classifier.predictions.prediction_rows import NewPrediction
from transfer.loading import overwritten, pilot_answers, predictions, rollback
from transfer.loading.answer_writer import AnswerWriter, Forms
from transfer.loading.metadata import write_metadata
from transfer.loading.models import Upload
from transfer.loading.plan import CURATED, Plan, Ref
from transfer.loading.summaries import outcome

_ITEMS_PER_BATCH = 2_500
_LABELLED_PER_BATCH = 500


def store(upload: Upload, plan: Plan, progress: Progress) -> None:
    """Store the whole plan or nothing. The caller holds `one_load_at_a_time`."""
    try:
        _Writer(upload, plan, progress).write()
    except BaseException:
        rollback.take_back_unfinished(upload.project)
        raise


class _Writer:
    def __init__(self, upload: Upload, plan: Plan, progress: Progress) -> None:
        self.upload, self.plan, self.progress = upload, plan, progress
        self.project = upload.project
        self.value_id = cache(self._store_value)
        self.new_ids: list[int] = []
        self.member_ids: dict[str, int] = {}
        self.labelled = sorted(plan.labelled, key=lambda ref: (ref > 0, abs(ref)))

    def write(self) -> None:
        self._begin()
        with sql.in_bulk():
            self._write_batches()
        self._finish()
        self._note_seen_gold()
        if self.plan.has_context:
            show_metadata(self.project, [IN_REPLY_TO], by=self.upload.author)

    def _write_batches(self) -> None:
        plan, project, labelled = self.plan, self.project, self.labelled
        done, total = 0, len(plan.items) + 2 * len(labelled)
        for [items] in sql.batches(plan.items.batches(), 1):
            additions.stage(project, items)
            self.progress("Storing items", (done := done + len(items)) / total)
        if labelled or plan.pilots or plan.predictions or plan.model_labels:
            staged = project.stored_items.filter(id__gt=self.upload.after_item_id)
            self.new_ids = list(staged.order_by("id").values_list("id", flat=True))
        for ids in sql.batches(plan.metadata, _ITEMS_PER_BATCH):
            with locked(project):
                write_metadata(self.upload, {id: plan.metadata[id] for id in ids})
        assert self.upload.load
        answers = AnswerWriter(self.upload.load, self.value_id, replace=plan.replace)
        per_batch = max(_LABELLED_PER_BATCH // len(project.codebook.in_use), 50)
        for refs in sql.batches(labelled, per_batch):
            with locked(project):
                self._write_labels(refs, answers)
            self.progress("Storing labels", (done := done + 2 * len(refs)) / total)
        for pilot in plan.new_pilots:
            pilot_answers.store(self.upload.load, pilot, self._id, self.member_ids, self.value_id)
        for question_id, by_item in plan.model_labels.items():
            for refs in sql.batches(by_item, per_batch):
                with locked(project):
                    self._write_model_labels(question_id, {ref: by_item[ref] for ref in refs})
        for (question, name), predicted in plan.predictions.items():
            self.progress("Storing predictions", 1)
            rows = (NewPrediction(self._id(one.item), *one[1:]) for one in predicted)
            predictions.store(self.upload, question, name, rows)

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
            upload.new_member_ids = [member.pk for member in members]
            upload.after_item_id, upload.last_item_id = project.last_item_id, None
            upload.save()
            if project.item_count:
                want(project, "watch_load")

    def _write_labels(self, refs: list[Ref], answers: AnswerWriter) -> None:
        plan, old_ids = self.plan, [ref for ref in refs if ref > 0]
        items_before = overwritten.items_with_gold(old_ids)
        forms: Forms = defaultdict(dict)
        for ref in refs:
            item_id = self._id(ref)
            for question, by_item in plan.answers.items():
                for name, given in by_item.get(ref, {}).items():
                    forms[item_id, self.member_ids[name]][question] = given
        skips = [(self._id(r), self.member_ids[n]) for r in refs for n in plan.skips.get(r, ())]
        assignments_before = answers.write(forms, skips, old_ids)
        self._mark_blind(forms, {item["id"] for item in items_before if item["answer_count"]})
        # A decision made since the plan stands like any other.
        curated = {
            (item["id"], question)
            for item in items_before
            for question, state, *_ in item["golds"]
            if state in CURATED and not plan.replace
        }
        state, at = Item.State.IMPORTED, answers.load.created_at
        golds = [
            NewGold(self._id(ref), question, state, self.value_id(question, by_item[ref]), at)
            for question, by_item in plan.gold.items()
            for ref in refs
            if ref in by_item and (ref, question) not in curated
        ]
        if old_ids:
            overwritten.remember(self.upload, items_before, assignments_before)
        write_gold(self.project, golds, others=[self._id(ref) for ref in refs])

    def _write_model_labels(self, question_id: int, values: dict[Ref, Value]) -> None:
        ids = {self._id(ref): self.value_id(question_id, one) or 0 for ref, one in values.items()}
        store_model_labels(self.project, question_id, ids, load=self.upload.load)

    def _store_value(self, question: int, value: Value | None) -> int | None:
        return None if value is None else store_values(self.project, {question: value})[question]

    def _mark_blind(self, forms: Forms, had_answers: set[int]) -> None:
        """Take items with imported answers out of the blind sample. Exported ones bring a draw."""
        imported, blind, seen = set[int](), set[int](), set[int]()
        for (item_id, _), form in forms.items():
            for given in form.values():
                (imported if given.imported else blind if given.blind else seen).add(item_id)
        blind -= imported | had_answers
        seen -= imported | had_answers | blind
        drawn = Item.objects.filter(id__in=sql.listed([*imported] or [0]))
        drawn.exclude(blind=False, chance=0).update(blind=False, chance=0)
        Item.objects.filter(id__in=blind).update(blind=True, chance=self.project.blind_share or 1)
        Item.objects.filter(id__in=seen).update(blind=False)

    def _finish(self) -> None:
        upload, project, plan = self.upload, self.project, self.plan
        with additions.publishing(project):
            if plan.model_influenced:
                Project.objects.filter(pk=project.pk).update(model_influenced=True)
            if self.labelled or plan.new_pilots:
                recount_team(project)
                changed(project, "answers", "gold")
            Load.objects.filter(upload=upload).update(finished_at=timezone.now())
            upload.status, upload.last_item_id = Upload.Status.LOADED, project.last_item_id
            upload.save()
            audit.record(
                project, "data", f"{upload.name}: {outcome(plan.summary)}", by=upload.author
            )

    def _note_seen_gold(self) -> None:
        """Record that whoever uploaded gold or a model's accepted labels has seen them."""
        if author := self.upload.author:
            author.project.refresh_from_db(fields=["last_item_id"])
            refs = set[Ref]().union(*self.plan.gold.values(), *self.plan.model_labels.values())
            for ids in sql.batches(map(self._id, refs), _LABELLED_PER_BATCH):
                own = Q(blind=True) | Q(vacancies__gt=0) | Q(assignments__member=author)
                at_stake = Item.objects.filter(own, id__in=ids).values_list("id", flat=True)
                reveal(author, list(set(at_stake)))
                note_seen_texts(
                    author, Item.objects.filter(id__in=ids).values_list("fingerprint", "target")
                )
