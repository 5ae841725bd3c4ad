"""The report of a project: its answers as a ledger, with what only the database knows."""

import numpy as np

from annotation import label_sets
from annotation.answers.bases import on_each_basis
from annotation.answers.revised_codebooks import revising_versions, version_measured
from annotation.answers.selection import selected
from annotation.models import Assignment, Project
from annotation.projects.next_steps import item_counts
from classifier.prevalence import report_figures
from reliability.project import answer_rows, filters
from reliability.project.answer_rows import Rows
from reliability.report import Json, valence
from reliability.report.build import build_report
from reliability.report.figures import brief
from reliability.report.ledger import Comparison, Exposure, History, Ledger
from reliability.stats import Answers
from reliability.stats.arrays import Ints, Mask, distinct


def project_report(project: Project, chosen: Json | None = None) -> Json:
    """`chosen` is what `ReportFilters.chosen` gives."""
    chosen = chosen or {}
    rows = answer_rows.read(project, filters.of_answers(project, chosen))
    # Read second, so that the codebook knows every label in the answers.
    project.refresh_from_db()
    coded, asked = _Coded(project, rows), chosen.get("version")
    round = _Round(project, rows, coded, chosen.get("round", 0))
    pooled = round.ledger(None, by_category=coded.by_category is not None)
    basis = chosen.get("basis") or pooled.headline
    version = round.version(asked, basis)
    has_unknown = not coded.known[round.work & round.under(version)].all()
    is_pooled = version is None and coded.by_category is None
    ledger = pooled if is_pooled else round.ledger(version)
    whole = not chosen.keys() - filters.OF_WHOLE_CORPUS
    by_category = round.ledger(version, by_category=True) if has_unknown else None
    in_version = selected(project, {"version": version})
    return build_report(
        ledger,
        title=project.name,
        basis=basis,
        by_category=by_category,
        shortfall=(by_category or ledger).shortfall(basis) if whole else None,
        notice=project.notice,
        selection=filters.describe(project, chosen),
        version=version,
        # Imported answers carry the version of their loading, which says nothing.
        versions=round.by_version(basis, ledger, version) if basis != "imported" else [],
        rounds=_rounds(project, rows, coded, asked),
        progress=_progress(project, pooled) if whole else None,
        prevalence=report_figures(project, in_version) if whole else {},
    )


class _Coded:
    """Every row as an answer of one study, with its gold and its suggestion in the same codes."""

    def __init__(self, project: Project, rows: Rows) -> None:
        stored = label_sets.answers(project)
        set_ids, value = distinct(rows.label_set)
        gold_ids, gold = distinct(rows.gold)
        usable = np.isin(gold_ids, [0, *label_sets.lacking_valence(project)], invert=True)
        golds = [stored[id] for id in gold_ids[usable].tolist()]
        answers = [stored[id] for id in set_ids.tolist()]
        member_ids, member = distinct(rows.member)
        names = dict(project.members.values_list("id", "name"))
        self.member_ids = sorted(member_ids.tolist(), key=names.__getitem__)
        rater = np.argsort(self.member_ids)[member]
        item_ids, item = distinct(rows.item)
        document = np.empty(item_ids.size, np.intp)
        document[item] = distinct(np.append(0, rows.document))[1][1:] - 1
        raters = [names[id] for id in self.member_ids]
        self.study, self.known, self.by_category = valence.code(
            project.codebook.question(),
            Answers(item, rater, value, answers + golds, raters, document, rows.texts()),
        )
        gold_codes = np.full(gold_ids.size, -1)
        gold_codes[usable] = self.study.codes(golds)
        self.gold = gold_codes[gold]
        self.corpus = answer_rows.corpus(project, rows)
        # After a merge, two label sets can be one answer.
        same = {answer: id for id, answer in stored.items()}
        ids, position = distinct(np.concatenate([rows.label_set, rows.suggested]))
        merged = np.array([same[stored[id]] if id else 0 for id in ids.tolist()], np.intp)
        self.accepted: Mask = np.equal(*np.split(merged[position], 2))


class _Round:
    """The rows of one round, sorted by the codebook under which their items were first answered."""

    def __init__(self, project: Project, rows: Rows, coded: _Coded, number: int) -> None:
        self.project, self.rows, self.coded, self.number = project, rows, coded, number
        self.work = (rows.round == number) & (rows.kind == answer_rows.WORK)
        self.given_here = self.work & (rows.imported == 0)
        self.bases = on_each_basis(
            blind=rows.blind > 0, assisted=rows.assisted > 0, imported=rows.imported > 0
        )
        item, self.revising = coded.study.answers.item, revising_versions(project)
        first = np.full(coded.study.answers.sizes.size, project.version)
        np.minimum.at(first, item[self.given_here], rows.version[self.given_here])
        self.revision = np.array(self.revising)[np.minimum(first[item], rows.version)]

    def version(self, asked: int | str | None, basis: str) -> int | None:
        begun = np.unique(self.revision[self.given_here]).tolist()
        return version_measured(
            self.project, asked, basis=basis, round=self.number, begun_under=begun
        )

    def under(self, version: int | None) -> Mask:
        in_round = self.rows.round == self.number
        return in_round & (self.revision == version) if version else in_round

    def brief(self, basis: str, version: int | None) -> Json:
        keep = self.work & self.bases[basis] & self.under(version) & self.coded.known
        return brief(self.coded.study.where(keep))

    def by_version(self, basis: str, ledger: Ledger, version: int | None) -> list[Json]:
        """Each revision's own figures, the last one last. `ledger` is that of `version`."""
        found = set(np.unique(self.revision[self.work & self.bases[basis]]).tolist())
        found |= {version or 0, 0 if self.number else self.revising[-1]}
        numbers = sorted(found - {0})
        if len(numbers) == 1:
            return [{"version": numbers[0], **brief(ledger.studies[basis])}]
        return [{"version": number, **self.brief(basis, number)} for number in numbers]

    def ledger(self, version: int | None, *, by_category: bool = False) -> Ledger:
        """Of one revision, or all. By category, answers of unknown valence are among them."""
        coded = self.coded
        counted = self.under(version) if by_category else self.under(version) & coded.known
        keep = counted & self.work
        own = self.rows.where(keep)
        # Loaded answers say that there was a suggestion, but not what it was.
        accepted = coded.accepted[keep] if own.suggested.any() else None
        blind, assisted, imported = (flag > 0 for flag in (own.blind, own.assisted, own.imported))
        return Ledger(
            ((by_category and coded.by_category) or coded.study).where(keep),
            Exposure(blind, assisted, imported, self.project.model_influenced, accepted),
            None if by_category else self._history(counted),
            coded.corpus,
        )

    def _history(self, counted: Mask) -> History:
        answers, keep = self.coded.study.answers, counted & self.work
        gold, last_day = np.full((2, answers.sizes.size), -1)
        gold[answers.item] = self.coded.gold
        np.maximum.at(last_day, answers.item[self.work], self.rows.where(self.work).days())
        return History(
            member_ids=self.coded.member_ids,
            day=last_day[answers.item[keep]],
            gold=gold,
            comparisons=_comparisons(self.rows, self.coded, counted),
        )


def _comparisons(rows: Rows, coded: _Coded, counted: Mask) -> dict[str, Comparison]:
    answers = coded.study.answers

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


def _rounds(project: Project, rows: Rows, coded: _Coded, asked: int | str | None) -> list[Json]:
    found = []
    for number, name in project.rounds.order_by("number").values_list("number", "name"):
        round = _Round(project, rows, coded, number)
        version = round.version(asked, "unassisted")
        figures = round.brief("unassisted", version)
        found.append({"round": number, "name": name, "version": version, **figures})
    return found


def _progress(project: Project, ledger: Ledger) -> Json:
    counts = item_counts(project)
    skipped = Assignment.objects.filter(
        member__in=project.members.all(), status=Assignment.Status.SKIPPED
    )
    return counts | {
        "excluded": counts["items"] - counts["open"] - counts["disputed"] - counts["gold"],
        "blind": project.items.filter(blind=True).count(),
        "blind_done": int(np.count_nonzero(ledger.studies["blind"].answers.sizes > 1)),
        "skips": skipped.count(),
    }
