"""Check a load against the project, and work out all that it will store. Nothing is written."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from annotation import label_sets
from annotation.answers.gold import BATCH
from annotation.codebook import LabelIds
from annotation.db import sql
from annotation.formats import Answers, Rows, code_answers, limits
from annotation.formats.column import Ints
from annotation.formats.provenance import provenance
from annotation.items.additions import NewItem
from annotation.models import Assignment, Item, Project
from annotation.words import counted
from classifier.raters.outside import check_names
from transfer.loading import predictions
from transfer.loading.given import Given, as_given
from transfer.loading.item_matcher import NO_ITEM, Matcher, Ref
from transfer.loading.load_files import Reading
from transfer.loading.summaries import COUNTS

# What a curator has settled, and only `replace` overrules.
CURATED = (Item.State.DECIDED, Item.State.EXCLUDED)
_LISTED = 100


class Predicted(NamedTuple):
    item: Ref
    labels: LabelIds
    confidence: float | None


@dataclass
class Plan:
    items: list[NewItem]
    replace: bool
    answers: dict[Ref, dict[str, Given]] = field(default_factory=lambda: defaultdict(dict))
    gold: dict[Ref, LabelIds] = field(default_factory=dict)
    predictions: dict[str, list[Predicted]] = field(default_factory=dict)
    skips: dict[Ref, set[str]] = field(default_factory=lambda: defaultdict(set))
    # Whether the answers come from a project in which a model had a say.
    steered: bool = False
    new_names: list[str] = field(default_factory=list)
    summary: dict[str, Any] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return not (self.items or self.answers or self.skips or self.gold or self.predictions)


def make_plan(project: Project, reading: Reading, *, replace: bool) -> Plan:
    planner = _Planner(project, reading, replace)
    # Texts come first, so that answers in another file of the same load can join them.
    for rows in sorted(reading.parts, key=lambda rows: rows.text is None):
        planner.add(rows)
    return planner.finish()


class _Planner:
    def __init__(self, project: Project, reading: Reading, replace: bool) -> None:
        self.project, self.reading = project, reading
        self.matcher = Matcher(project, reading.options)
        self.plan = Plan(self.matcher.new, replace)
        self.counts: Counter[str] = Counter()
        self.labels: Counter[LabelIds] = Counter()
        self.by_annotator: Counter[str] = Counter()
        self.known_items: set[Ref] = set()
        members = list(project.members.values_list("name", "user__username"))
        self.exact_names = {name for name, _ in members}
        formerly = project.members.values_list("name", "former_names")
        self.names = {old.casefold(): name for name, olds in formerly for old in olds}
        self.names |= {user.casefold(): name for name, user in members if user}
        self.names |= {name.casefold(): name for name, _ in members}

    def add(self, rows: Rows) -> None:
        refs = np.array(self.matcher.match(rows))
        if (refs == NO_ITEM).any():
            rows, refs = self._without_empty_texts(rows, refs)
        self.known_items.update(refs[refs > 0].tolist())
        self._add_skips(rows, refs)
        if rows.label is None or not any(rows.label.values):
            return
        answers = code_answers(rows, self.reading.codebook)
        items = refs[answers.item].tolist()
        labels = [answers.label_sets[number] for number in answers.label_set.tolist()]
        self.labels.update(labels)
        if rows.kind == "answers":
            self._add_answers(rows, answers, items)
        elif rows.kind == "gold":
            self._add_gold(rows, answers, items, labels)
        else:
            self._add_predictions(rows, answers, items, labels)

    def _without_empty_texts(self, rows: Rows, refs: Ints) -> tuple[Rows, Ints]:
        is_empty = (refs == NO_ITEM)[rows.item_index]
        first = rows.lines[is_empty][0]
        count = counted(len(np.unique(rows.item_index[is_empty])), "item")
        self.matcher.notices.append(
            f"{rows.name}: {count} skipped for an empty text, the first in row {first}."
        )
        return rows.take(np.flatnonzero(~is_empty)), refs[refs != NO_ITEM]

    def _add_answers(self, rows: Rows, answers: Answers, items: list[Ref]) -> None:
        rows.check_length("annotator", limits.MAX_NAME)
        limits.check_limit(rows.name, len(answers.annotators), limits.MAX_ANNOTATORS, "annotators")
        names = [self._member_name(name) for name in answers.annotators]
        stored = _stored_answers(self.project, {ref for ref in items if ref > 0})
        recoded = _recoded_answers(self.project, {ref for ref in items if ref > 0})
        annotators = [names[number] for number in answers.annotator.tolist()]
        self.by_annotator.update(annotators)
        how = provenance(answers)
        self.plan.steered |= how.steered
        for ref, name, given, row in zip(
            items, annotators, as_given(answers, how), answers.row, strict=True
        ):
            planned = self.plan.answers.get(ref, {}).get(name)
            before = planned.labels if planned else stored.get((ref, name))
            if before == given.labels or (not planned and recoded.get((ref, name)) == given.labels):
                self.counts["answers_known"] += 1
                continue
            if before is not None and (planned or not self.plan.replace):
                said = (
                    f'"{name}" has already answered this item "{answers.codebook.format(before)}"'
                )
                advice = " in this load." if planned else "; --replace makes this their new answer."
                raise rows.error(int(row), said + advice)
            self.plan.answers[ref][name] = given
            self.counts["answers" if before is None else "answers_replaced"] += 1

    def _add_skips(self, rows: Rows, refs: Ints) -> None:
        if rows.skipped is None or rows.annotator is None:
            return
        rows.check_length("annotator", limits.MAX_NAME)
        skipped = np.flatnonzero(rows.skipped.where(bool) & rows.annotator.where(bool))
        items = refs[rows.item_index[skipped]].tolist()
        stored = {
            pair
            for batch in sql.batches({ref for ref in items if ref > 0}, BATCH)
            for pair in first_coding(batch).values_list("item", "member__name")
        }
        for ref, name in zip(
            items, map(self._member_name, rows.annotator.cells(skipped)), strict=True
        ):
            if (ref, name) not in stored:
                self.plan.skips[ref].add(name)
                self.counts["skips"] += 1

    def _member_name(self, name: str) -> str:
        """A name in a file is the member's who has it, in any case."""
        if name not in self.exact_names and name.casefold() not in self.names:
            self.exact_names.add(name)
            self.plan.new_names.append(name)
        return name if name in self.exact_names else self.names[name.casefold()]

    def _add_gold(
        self, rows: Rows, answers: Answers, items: list[Ref], labels: list[LabelIds]
    ) -> None:
        stored = _stored_gold(self.project, {ref for ref in items if ref > 0})
        for ref, gold, row in zip(items, labels, answers.row, strict=True):
            if self.plan.gold.get(ref, gold) != gold:
                raise rows.error(int(row), "another file of this load gives this item other gold.")
            state, before = stored.get(ref, (None, None))
            if before == gold or ref in self.plan.gold:
                self.counts["gold_known"] += 1
            elif state in CURATED and not self.plan.replace:
                self.counts["decisions_kept"] += 1
            elif state == Item.State.IMPORTED and before is not None and not self.plan.replace:
                raise rows.error(
                    int(row),
                    f'an earlier load gave this item the gold "{answers.codebook.format(before)}"; '
                    "if each file is one person's answers, undo that load and give "
                    "--annotator-name, or load them together; --replace makes this the new gold.",
                )
            else:
                self.plan.gold[ref] = gold
                self.counts["gold" if before is None else "gold_replaced"] += 1

    def _add_predictions(
        self, rows: Rows, answers: Answers, items: list[Ref], labels: list[LabelIds]
    ) -> None:
        rows.check_length("model", limits.MAX_NAME)
        check_names(self.project, [*self.plan.predictions, *answers.annotators])
        old_ids = {ref for ref in items if ref > 0}
        stored = [_stored_predictions(self.project, name, old_ids) for name in answers.annotators]
        for ref, model, predicted, row in zip(
            items, answers.annotator, labels, answers.row, strict=True
        ):
            entry = Predicted(ref, predicted, _confidence(rows, int(row)))
            if entry in stored[model]:
                self.counts["predictions_known"] += 1
            else:
                self.plan.predictions.setdefault(answers.annotators[model], []).append(entry)
                self.counts["predictions"] += 1

    def finish(self) -> Plan:
        plan, codebook = self.plan, self.reading.codebook
        by_label: Counter[str] = Counter()
        for answer, count in self.labels.items():
            by_label.update(dict.fromkeys(codebook.names(answer) or [codebook.format(())], count))
        new_names = set(plan.new_names)
        plan.summary = {
            **dict.fromkeys(COUNTS, 0),
            **self.counts,
            "items": len(plan.items),
            "items_known": len(self.known_items),
            "duplicates": len(plan.items) - len({(item.text, item.target) for item in plan.items}),
            "documents": len({item.document for item in plan.items} - {""}),
            "annotator_count": len(self.by_annotator),
            "annotators": [
                {"name": name, "count": count, "is_new": name in new_names}
                for name, count in self.by_annotator.most_common(_LISTED)
            ],
            "label_counts": [{"name": n, "count": c} for n, c in by_label.most_common(_LISTED)],
            "notices": list(dict.fromkeys(self.reading.notices + self.matcher.notices))[:_LISTED],
        }
        return plan


def _confidence(rows: Rows, row: int) -> float | None:
    if rows.confidence is None or not (cell := rows.confidence[row]):
        return None
    try:
        confidence = float(cell.replace(",", ".").rstrip("% ")) / (100 if "%" in cell else 1)
    except ValueError:
        confidence = -1
    if not 0 <= confidence <= 1:
        raise rows.error(row, f'the confidence "{cell[:40]}" is not a number from 0 to 1.')
    return confidence


def _stored_answers(project: Project, item_ids: set[int]) -> dict[tuple[int, str], LabelIds]:
    sets = label_sets.answers(project)
    return {
        (item_id, name): sets[label_set_id]
        for batch in sql.batches(item_ids, BATCH)
        for item_id, name, label_set_id in first_coding(batch)
        .filter(status=Assignment.Status.ANSWERED)
        .values_list("item", "member__name", "label_set")
        if label_set_id in sets
    }


def _recoded_answers(project: Project, item_ids: set[int]) -> dict[tuple[int, str], LabelIds]:
    """Each person's latest answer in a later round, which is the one that an export holds."""
    if not project.rounds.exists():
        return {}
    sets = label_sets.answers(project)
    later = Assignment.objects.filter(round__gt=0, status=Assignment.Status.ANSWERED)
    return {
        (item_id, name): sets[label_set_id]
        for batch in sql.batches(item_ids, BATCH)
        for item_id, name, label_set_id in later.filter(item__in=batch)
        .order_by("round")
        .values_list("item", "member__name", "label_set")
    }


def first_coding(item_ids: list[int]) -> QuerySet[Assignment]:
    """The assignments that a loaded answer could clash with."""
    return Assignment.objects.filter(item__in=item_ids, round=0).exclude(
        kind=Assignment.Kind.REPEAT
    )


def _stored_gold(project: Project, item_ids: set[int]) -> dict[int, tuple[str, LabelIds | None]]:
    sets = label_sets.answers(project)
    return {
        id: (state, sets.get(gold_id))
        for batch in sql.batches(item_ids, BATCH)
        for id, state, gold_id in Item.objects.filter(id__in=batch).values_list(
            "id", "state", "gold"
        )
    }


def _stored_predictions(project: Project, name: str, item_ids: set[int]) -> set[Predicted]:
    model = project.predictors.filter(number=None, stored=True, name=name).first()
    if model is None:
        return set()
    sets = label_sets.answers(project)
    return {
        Predicted(item_id, sets[label_set_id], confidence)
        for batch in sql.batches(item_ids, BATCH)
        for item_id, label_set_id, confidence in predictions.of_items(model.pk, batch).values_list(
            "item", "label_set", "confidence"
        )
    }
