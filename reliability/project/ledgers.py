"""From a question's rows of answers to the ledger of each round and codebook version."""

from dataclasses import replace

import numpy as np

from annotation.answers.bases import on_each_basis
from annotation.answers.revised_codebooks import revising_versions, version_measured
from annotation.codebook import Question
from annotation.codebook.values import from_key
from annotation.models import Project
from reliability.project import answer_rows
from reliability.project.answer_rows import AnswerRows
from reliability.project.passage_rows import read_marked_rows
from reliability.report import Json, valence
from reliability.report.figures import brief
from reliability.report.ledger import Comparison, Corpus, Exposure, History, Ledger
from reliability.stats import Answers, Study
from reliability.stats.arrays import Ints, Mask, distinct


class CodedRows:
    """Every row as an answer of one study, with its gold and its suggestion in the same codes."""

    def __init__(
        self, project: Project, question: Question, rows: AnswerRows, corpus: Corpus
    ) -> None:
        self.project, self.question, self.rows, self.corpus = project, question, rows, corpus
        member_ids, member = distinct(rows.member)
        names = dict(project.members.values_list("id", "name"))
        self.member_ids = sorted(member_ids.tolist(), key=names.__getitem__)
        rater = np.argsort(self.member_ids)[member]
        item_ids, item = distinct(rows.item)
        document = np.empty(item_ids.size, np.intp)
        document[item] = distinct(np.append(0, rows.document))[1][1:] - 1
        raters = [names[id] for id in self.member_ids]
        given = Answers(item, rater, rows.value, (), raters, document, rows.texts())
        self.accepted: Mask
        if question.kind == "passages":
            coding, self.gold = read_marked_rows(question, rows, given)
            self.accepted = rows.value == rows.suggested
        else:
            coding, self.gold, self.accepted = self._code_values(given)
        self.study, self.known, self.told, self.by_category = coding

    def _code_values(self, given: Answers) -> tuple[valence.Coding, Ints, Mask]:
        """Return the study, each row's gold in its codes, and whether it took the suggestion."""
        project, question, rows = self.project, self.question, self.rows
        used = set(distinct(np.concatenate([rows.value, rows.gold, rows.suggested]))[0].tolist())
        keys = project.values.filter(question=question.id).values_list("id", "key")
        # An earlier version of the question cannot read the values that came after it.
        stored = {id: from_key(question, key) for id, key in keys if id in used}
        value_ids, value = distinct(rows.value)
        gold_ids, gold = distinct(rows.gold)
        usable = np.array(
            [id and valence.counts_in_full(question, stored[id]) for id in gold_ids.tolist()], bool
        )
        golds = [stored[id] for id in gold_ids[usable].tolist()]
        answers = [stored[id] for id in value_ids.tolist()]
        coding = valence.code_answers(question, replace(given, value=value, values=answers + golds))
        gold_codes = np.full(gold_ids.size, -1)
        gold_codes[usable] = coding.study.codes(golds)
        # After a merge, two stored values can be one answer.
        same = {answer: id for id, answer in stored.items()}
        ids, position = distinct(np.concatenate([rows.value, rows.suggested]))
        merged = np.array([same[stored[id]] if id else 0 for id in ids.tolist()], np.intp)
        return coding, gold_codes[gold], np.equal(*np.split(merged[position], 2))


class RoundRows:
    """The rows of one round, sorted by the codebook under which their items were first answered."""

    def __init__(self, coded: CodedRows, number: int) -> None:
        project, rows = coded.project, coded.rows
        self.project, self.rows, self.coded, self.number = project, rows, coded, number
        self.work = (rows.round == number) & (rows.kind == answer_rows.WORK)
        self.given_here = self.work & (rows.imported == 0)
        self.bases = on_each_basis(
            blind=rows.blind > 0, assisted=rows.assisted > 0, imported=rows.imported > 0
        )
        item, self.revising = coded.study.answers.item, revising_versions(project, coded.question)
        first = np.full(coded.study.answers.sizes.size, project.version)
        np.minimum.at(first, item[self.given_here], rows.version[self.given_here])
        self.revision = np.array(self.revising)[np.minimum(first[item], rows.version)]

    def version(self, asked: int | str | None, basis: str) -> int | None:
        begun = np.unique(self.revision[self.given_here]).tolist()
        return version_measured(
            self.project,
            self.coded.question,
            asked,
            basis=basis,
            round=self.number,
            begun_under=begun,
        )

    def under(self, version: int | None) -> Mask:
        in_round = self.rows.round == self.number
        return in_round if version is None else in_round & (self.revision == version)

    def study(self, basis: str, version: int | None) -> Study:
        keep = self.work & self.bases[basis] & self.under(version) & self.coded.known
        return self.coded.study.where(keep)

    def brief(self, basis: str, version: int | None) -> Json:
        return brief(self.study(basis, version))

    def by_version(self, basis: str, ledger: Ledger, version: int | None) -> list[Json]:
        """Return each revision's own figures, the last one last. `ledger` is that of `version`."""
        found = set(np.unique(self.revision[self.work & self.bases[basis]]).tolist())
        numbers = sorted(found | {version or 0, 0 if self.number else self.revising[-1]} - {0})
        if len(numbers) == 1:
            return [{"version": numbers[0], **brief(ledger.studies[basis])}]
        return [{"version": number, **self.brief(basis, number)} for number in numbers]

    def ledger(self, version: int | None, *, by_category: bool = False) -> Ledger:
        """Return the ledger of one revision, or of all. By category, unknown valences count."""
        coded, under = self.coded, self.under(version)
        counted = under & (coded.told if by_category else coded.known)
        study = (by_category and coded.by_category) or coded.study
        return replace(
            self._bare_ledger(study, counted & self.work),
            history=None if by_category else self._history(counted),
            corpus=coded.corpus,
            cannot_tell=self._bare_ledger(study, under & self.work & ~coded.told),
        )

    def _bare_ledger(self, study: Study, keep: Mask) -> Ledger:
        rows = self.rows
        # Loaded answers say that there was a suggestion, but not what it was.
        accepted = self.coded.accepted[keep] if rows.suggested[keep].any() else None
        blind, assisted, imported = (
            flag[keep] > 0 for flag in (rows.blind, rows.assisted, rows.imported)
        )
        exposure = Exposure(blind, assisted, imported, self.project.model_influenced, accepted)
        return Ledger(study.where(keep), exposure)

    def _history(self, counted: Mask) -> History:
        answers, keep = self.coded.study.answers, counted & self.work
        gold, last_day = np.full((2, answers.sizes.size), -1)
        gold[answers.item] = self.coded.gold
        np.maximum.at(last_day, answers.item[self.work], self.rows.where(self.work).days())
        return History(
            member_ids=self.coded.member_ids,
            day=last_day[answers.item[keep]],
            gold=gold,
            comparisons=_comparisons(self.coded, counted),
        )


def _comparisons(coded: CodedRows, counted: Mask) -> dict[str, Comparison]:
    rows, answers = coded.rows, coded.study.answers

    def against(keep: Mask | Ints, other: Ints) -> Comparison:
        return Comparison(answers.item[keep], answers.rater[keep], answers.value[keep], other)

    def against_gold(how: int) -> Comparison:
        keep = counted & (rows.compared == how) & (coded.gold >= 0)
        return against(keep, coded.gold[keep])

    key = answers.item * len(answers.raters) + answers.rater
    unaided = counted & (rows.assisted == 0)
    first, again = (
        np.flatnonzero(unaided & (rows.kind == kind))
        for kind in (answer_rows.WORK, answer_rows.REPEAT)
    )
    _, at_first, at_again = np.intersect1d(key[first], key[again], True, return_indices=True)
    return {
        "gold": against_gold(answer_rows.AGAINST_GOLD),
        "curated_gold": against_gold(answer_rows.AGAINST_CURATED_GOLD),
        "self": against(first[at_first], answers.value[again[at_again]]),
    }
