"""Check a load against the project, and work out all that it will store. Nothing is written."""

import dataclasses
from collections import Counter
from typing import Any

import numpy as np

from annotation.answers.gold import BATCH
from annotation.codebook import Passages, Question, Value
from annotation.codebook.passage_values import passages_to_json
from annotation.codebook.values import to_cell
from annotation.db import sql
from annotation.formats import CodedAnswers, Rows, code_answers, code_passages, limits
from annotation.formats.files.column import Ints
from annotation.formats.files.documents import IN_REPLY_TO
from annotation.formats.plain.provenance import provenance
from annotation.formats.variables import naming
from annotation.models import Item, Member, Project
from annotation.words import counted
from classifier.raters.outside import MAX_REASON, check_names
from transfer.loading import pilot_answers, stored
from transfer.loading.conditions import Entries, check_conditions
from transfer.loading.curator_loads import check_only_predictions, keep_items_as_they_are
from transfer.loading.item_matcher import NO_ITEM, Matcher
from transfer.loading.load_files import Reading
from transfer.loading.metadata import plan_metadata
from transfer.loading.plan import CURATED, LoadedPilot, Plan, Predicted, Ref, as_given
from transfer.loading.summaries import COUNTS

_LISTED = 100


def make_plan(
    project: Project, reading: Reading, *, replace: bool, by: Member | None = None
) -> Plan:
    """Return the plan of a load. One `by` a member who is no admin may hold only predictions."""
    is_restricted = by is not None and not by.is_admin
    planner = _Planner(project, reading, replace)
    if is_restricted:
        check_only_predictions(reading)
    # Texts come first, so that answers in another file of the same load can join them.
    for has_texts in (True, False):
        for table in reading.tables:
            if has_texts == (table[0].text is not None):
                planner.add_table(table)
    if is_restricted:
        keep_items_as_they_are(planner.plan, planner.matcher.notices)
    return planner.finish()


class _Planner:
    def __init__(self, project: Project, reading: Reading, replace: bool) -> None:
        self.project, self.reading = project, reading
        self.matcher = Matcher(project, reading.options)
        self.plan = Plan(self.matcher.new, replace)
        self.entries: list[Entries] = []
        self.counts: Counter[str] = Counter()
        self.values: dict[Question, Counter[Value]] = {}
        self.by_annotator: Counter[str] = Counter()
        self.known_items: set[Ref] = set()
        members = list(project.members.values_list("name", "user__username"))
        self.exact_names = {name for name, _ in members}
        formerly = project.members.values_list("name", "former_names")
        self.names = {old.casefold(): name for name, olds in formerly for old in olds}
        self.names |= {user.casefold(): name for name, user in members if user}
        self.names |= {name.casefold(): name for name, _ in members}

    def add_table(self, table: list[Rows]) -> None:
        """Add the rows of each question of one table."""
        # Questions side by side have the same items, which are matched once.
        matched: dict[bytes, Ints] = {}
        beside = {rows.question.id for rows in table if rows.question}
        for rows in table:
            rows, pilot = pilot_answers.split_off_pilot(self.plan, rows)
            if (lines := rows.lines[rows.item_rows].tobytes()) not in matched:
                rows = self.matcher.with_title_as_metadata(rows)
                matched[lines] = np.array(self.matcher.match(rows))
                plan_metadata(self.plan, rows, matched[lines])
            refs = matched[lines]
            if (refs == NO_ITEM).any():
                rows, refs = self._without_empty_texts(rows, refs)
            self.known_items.update(refs[refs > 0].tolist())
            if pilot:
                self._add_pilot_answers(pilot, rows, refs)
                continue
            self._add_skips(rows, refs)
            if rows.question and rows.has_answers:
                with naming("" if self.project.codebook.is_plain else rows.question.name):
                    self._add_values(rows, refs, beside)
            if rows.question and rows.model_label:
                self._add_model_labels(dataclasses.replace(rows, label=rows.model_label), refs)

    def _coded(self, rows: Rows, refs: Ints) -> CodedAnswers:
        if not rows.has_passages:
            return code_answers(rows, rows.question, withdrawn=True)
        told = len(rows.notices)
        answers = code_passages(rows, self.matcher.texts_of(refs.tolist()))
        self.matcher.notices += rows.notices[told:]
        return answers

    def _add_values(self, rows: Rows, refs: Ints, beside: set[int]) -> None:
        answers = self._coded(rows, refs)
        items = refs[answers.item].tolist()
        uses = np.bincount(answers.value[answers.value >= 0], minlength=len(answers.values))
        counts = self.values.setdefault(answers.question, Counter())
        counts += Counter(dict(zip(answers.values, uses.tolist(), strict=True)))
        if rows.kind == "predictions":
            self._add_predictions(rows, answers, items)
            return
        if rows.kind == "answers":
            names = self._add_answers(rows, answers, items)
        else:
            names = [""] * len(items)
            self._add_gold(rows, answers, items)
        self.entries.append(Entries(rows, answers, items, names, beside))

    def _without_empty_texts(self, rows: Rows, refs: Ints) -> tuple[Rows, Ints]:
        is_empty = (refs == NO_ITEM)[rows.item_index]
        first = rows.lines[is_empty][0]
        count = counted(len(np.unique(rows.item_index[is_empty])), "item")
        self.matcher.notices.append(
            f"{rows.name}: {count} skipped for an empty text, the first in row {first}."
        )
        return rows.take(np.flatnonzero(~is_empty)), refs[refs != NO_ITEM]

    def _add_answers(self, rows: Rows, answers: CodedAnswers, items: list[Ref]) -> list[str]:
        """Plan the answers that are new, and return each one's member by name."""
        rows.check_length("annotator", limits.MAX_NAME)
        limits.check_limit(rows.name, len(answers.annotators), limits.MAX_ANNOTATORS, "annotators")
        names = [self._member_name(name) for name in answers.annotators]
        project, question, ids = self.project, answers.question, {ref for ref in items if ref > 0}
        latest = stored.stored_answers(project, question, ids)
        recoded = stored.recoded_answers(project, question, ids)
        withdrawn = {ref for ref in np.array(items)[answers.value < 0].tolist() if ref > 0}
        measured = stored.stored_answers(project, question, withdrawn, "measured")
        annotators = [names[number] for number in answers.annotator.tolist()]
        self.by_annotator.update(annotators)
        how = provenance(answers)
        self.plan.model_influenced |= how.model_influenced
        by_item = self.plan.answers.setdefault(question.id, {})
        for ref, name, given, row in zip(
            items, annotators, as_given(answers, how), answers.row, strict=True
        ):
            planned = by_item.get(ref, {}).get(name)
            before = planned.value if planned else latest.get((ref, name))
            if given.value is None:
                is_known = bool(planned) or before is not None or (ref, name) in measured
            else:
                is_known = given.value in (before, None if planned else recoded.get((ref, name)))
            if is_known:
                self.counts["answers_known"] += 1
                continue
            if before is not None and (planned or not self.plan.replace):
                said = f'"{name}" has already answered this item "{_in_words(question, before)}"'
                advice = " in this load." if planned else "; --replace makes this their new answer."
                raise rows.error(int(row), said + advice)
            by_item.setdefault(ref, {})[name] = given
            self.counts["answers" if before is None else "answers_replaced"] += 1
            self._count_passages(given.value)
        return annotators

    def _add_pilot_answers(self, pilot: LoadedPilot, rows: Rows, refs: Ints) -> None:
        if rows.question and rows.has_answers:
            rows.check_length("annotator", limits.MAX_NAME)
            answers = self._coded(rows, refs)
            names = [self._member_name(answers.annotators[n]) for n in answers.annotator.tolist()]
            self.by_annotator.update(names)
            places = list(zip(refs[answers.item].tolist(), names, strict=True))
            self.counts += pilot_answers.plan_answers(self.project, pilot, rows, answers, places)
            self.counts += pilot_answers.plan_remarks(pilot, rows, refs, self._member_name)
            self.matcher.notices.append(
                f'{rows.name} holds the pilot "{pilot.name[:80]}", which stays out of the study.'
            )

    def _add_skips(self, rows: Rows, refs: Ints) -> None:
        if rows.skipped is None or rows.annotator is None:
            return
        rows.check_length("annotator", limits.MAX_NAME)
        skipped = np.flatnonzero(rows.skipped.where(bool) & rows.annotator.where(bool))
        items = refs[rows.item_index[skipped]].tolist()
        places = {
            pair
            for batch in sql.batches({ref for ref in items if ref > 0}, BATCH)
            for pair in stored.first_coding(batch).values_list("item", "member__name")
        }
        for ref, name in zip(
            items, map(self._member_name, rows.annotator.cells(skipped)), strict=True
        ):
            if (ref, name) not in places:
                self.plan.skips[ref].add(name)

    def _member_name(self, name: str) -> str:
        """Return the name of the member who goes by this one, in any case."""
        if name not in self.exact_names and name.casefold() not in self.names:
            self.exact_names.add(name)
            self.plan.new_names.append(name)
        return name if name in self.exact_names else self.names[name.casefold()]

    def _add_gold(self, rows: Rows, answers: CodedAnswers, items: list[Ref]) -> None:
        question = answers.question
        golds = stored.stored_gold(self.project, question, {ref for ref in items if ref > 0})
        planned = self.plan.gold.setdefault(question.id, {})
        for ref, number, row in zip(items, answers.value.tolist(), answers.row, strict=True):
            gold = answers.values[number]
            if planned.get(ref, gold) != gold:
                raise rows.error(int(row), "another file of this load gives this item other gold.")
            state, before = golds.get(ref, (None, None))
            if before == gold or ref in planned:
                self.counts["gold_known"] += 1
            elif state in CURATED and not self.plan.replace:
                self.counts["decisions_kept"] += 1
            elif state == Item.State.IMPORTED and before is not None and not self.plan.replace:
                raise rows.error(
                    int(row),
                    f'an earlier load gave this item the gold "{_in_words(question, before)}"; '
                    "if each file is one person's answers, undo that load and give "
                    "--annotator-name, or load them together; --replace makes this the new gold.",
                )
            else:
                planned[ref] = gold
                self.counts["gold" if before is None else "gold_replaced"] += 1
                self._count_passages(gold)

    def _count_passages(self, value: Value | None) -> None:
        if isinstance(value, Passages):
            self.counts["passages"] += len(value.marked)

    def _add_model_labels(self, rows: Rows, refs: Ints) -> None:
        if not rows.has_answers:
            return
        labels = code_answers(rows, rows.question)
        question, items = labels.question, refs[labels.item].tolist()
        if question.kind != "labels":
            raise rows.error(int(labels.row[0]), "only a question with labels is model-labelled.")
        known = stored.model_labelled(self.project, question) if max(items) > 0 else set()
        for ref, number in zip(items, labels.value.tolist(), strict=True):
            if ref not in known:
                self.plan.model_labels.setdefault(question.id, {})[ref] = labels.values[number]
            self.counts["model_labels_known" if ref in known else "model_labels"] += 1

    def _add_predictions(self, rows: Rows, answers: CodedAnswers, items: list[Ref]) -> None:
        project, question, models = self.project, answers.question, answers.annotators
        rows.check_length("model", limits.MAX_NAME)
        rows.check_length("reason", MAX_REASON)
        check_names(project, [*(name for _, name in self.plan.predictions), *models])
        ids = {ref for ref in items if ref > 0}
        known = [stored.stored_predictions(project, question, name, ids) for name in models]
        for ref, model, number, row in zip(
            items, answers.annotator, answers.value.tolist(), answers.row, strict=True
        ):
            labels = answers.values[number]
            if question.kind in ("number", "text"):
                raise rows.error(int(row), "only labels and passages can be predictions.")
            reason = rows.reason[int(row)] if rows.reason else ""
            entry = Predicted(ref, labels, _confidence(rows, int(row)), reason)
            if entry in known[model]:
                self.counts["predictions_known"] += 1
            else:
                self.plan.predictions.setdefault((question, models[model]), []).append(entry)
                self.counts["predictions"] += 1
                self._count_passages(labels)

    def finish(self) -> Plan:
        plan = self.plan
        check_conditions(self.project, plan, self.entries)
        for by_item in plan.answers.values():
            for ref in plan.skips.keys() & by_item.keys():
                plan.skips[ref] -= by_item[ref].keys()
        plan.has_context = bool(self.reading.options.context_speakers) and any(
            IN_REPLY_TO in table[0].metadata for table in self.reading.tables
        )
        new_names = set(plan.new_names)
        plan.summary = {
            **dict.fromkeys(COUNTS, 0),
            **self.counts,
            "items": len(plan.items),
            "items_known": len(self.known_items - plan.metadata.keys()),
            "metadata": len(plan.metadata),
            "skips": sum(map(len, plan.skips.values())) + self.counts["skips"],
            "duplicates": plan.items.duplicates,
            "documents": len(plan.items.documents - {""}),
            "annotator_count": len(self.by_annotator),
            "annotators": [
                {"name": name, "count": count, "is_new": name in new_names}
                for name, count in self.by_annotator.most_common(_LISTED)
            ],
            **self._value_counts(),
            "notices": list(dict.fromkeys(self.reading.notices + self.matcher.notices))[:_LISTED],
        }
        return plan

    def _value_counts(self) -> dict[str, Any]:
        """Return how often each label occurs or, with several questions, each question."""
        codebook, by_label = self.project.codebook, Counter[str]()
        if not codebook.is_plain:
            found = [(one.name, self.values.get(one)) for one in codebook.questions]
            totals = [{"name": name, "count": uses.total()} for name, uses in found if uses]
            for question in codebook.with_passages:
                for value, count in self.values.get(question, {}).items():
                    for one in value if isinstance(value, Passages) and count else ():
                        by_label[question.label(one.label).name] += count
            marked = [{"name": n, "count": c} for n, c in by_label.most_common(_LISTED)]
            return {"label_counts": marked, "question_counts": totals}
        for question, uses in self.values.items():
            for value, count in uses.items():
                names = question.names(value) if isinstance(value, tuple) else []
                by_label.update(dict.fromkeys(names or [to_cell(question, value)], count))
        return {"label_counts": [{"name": n, "count": c} for n, c in by_label.most_common(_LISTED)]}


def _in_words(question: Question, value: Value) -> str:
    if isinstance(value, Passages):
        return passages_to_json(question, value).in_words()[:80]
    return to_cell(question, value)[:80]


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
