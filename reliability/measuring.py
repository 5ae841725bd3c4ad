"""The report of a project: its answers as a ledger, with what only the database knows."""

from datetime import date
from functools import lru_cache

import numpy as np

from annotation import label_sets
from annotation.codebook import Codebook
from annotation.codebook.changes import reads_alike
from annotation.codebook.spec import from_spec
from annotation.editor.publishing import NONE_EXAMPLES
from annotation.models import Assignment, CodebookVersion, Project
from annotation.projects.progress import item_counts
from classifier.prevalence import report_figures
from goldstandard.models import Decision
from reliability import filters, reading
from reliability.reading import Rows
from reliability.report import Json
from reliability.report.build import build_report
from reliability.report.figures import brief
from reliability.report.ledger import Comparison, Exposure, History, Ledger
from reliability.stats import Answers, Study
from reliability.stats.arrays import Ints, Mask, distinct


def project_report(project: Project, chosen: Json | None = None) -> Json:
    """`chosen` is what `ReportFilters.chosen` gives."""
    chosen = chosen or {}
    rows = _answered_within(reading.read(project, filters.of_answers(project, chosen)), chosen)
    # Read second, so that the codebook knows every label in the answers.
    project.refresh_from_db()
    everything = _Coded(project, rows)
    ledger = _ledger(project, rows, everything, chosen.get("round", 0))
    whole = not chosen.keys() - {"basis"}
    return build_report(
        ledger,
        title=project.name,
        basis=chosen.get("basis", ""),
        notice=project.notice,
        selection=filters.describe(project, chosen),
        rounds=_rounds(project, rows, everything.study),
        progress=_progress(project, ledger) if whole else None,
        prevalence=report_figures(project) if whole else {},
    )


def _answered_within(rows: Rows, chosen: Json) -> Rows:
    """Those of the items that got their last answer between the days chosen."""
    if not chosen.keys() & {"answered_from", "answered_to"}:
        return rows
    ids, item = distinct(rows.item)
    own = (rows.round == chosen.get("round", 0)) & (rows.kind == reading.WORK)
    last = np.zeros(ids.size, np.intp)
    np.maximum.at(last, item[own], rows.days()[own])
    ends = (chosen.get("answered_from", "1970-01-01"), chosen.get("answered_to", "9999-01-01"))
    start, stop = (reading.day_number(date.fromisoformat(end)) for end in ends)
    return rows.where(((start <= last) & (last <= stop))[item])


class _Coded:
    """Every row as an answer of one study, with its gold and its suggestion in the same codes."""

    def __init__(self, project: Project, rows: Rows) -> None:
        stored = label_sets.answers(project)
        set_ids, value = distinct(rows.label_set)
        gold_ids, gold = distinct(rows.gold)
        golds = [stored[id] for id in gold_ids.tolist() if id]
        answers = [stored[id] for id in set_ids.tolist()]
        member_ids, member = distinct(rows.member)
        names = dict(project.members.values_list("id", "name"))
        self.member_ids = sorted(member_ids.tolist(), key=names.__getitem__)
        rater = np.argsort(self.member_ids)[member]
        item_ids, item = distinct(rows.item)
        document = np.empty(item_ids.size, np.intp)
        document[item] = distinct(np.append(0, rows.document))[1][1:] - 1
        raters = [names[id] for id in self.member_ids]
        self.study = Study.of(
            project.codebook,
            Answers(item, rater, value, answers + golds, raters, document),
        )
        self.gold = np.append([-1] * (gold_ids.size - len(golds)), self.study.codes(golds))
        self.gold = self.gold.astype(np.intp)[gold]
        # After a merge, two label sets can be one answer.
        same = {answer: id for id, answer in stored.items()}
        ids, position = distinct(np.concatenate([rows.label_set, rows.suggested]))
        merged = np.array([same[stored[id]] if id else 0 for id in ids.tolist()], np.intp)
        self.accepted: Mask = np.equal(*np.split(merged[position], 2))


def _ledger(project: Project, rows: Rows, coded: _Coded, round: int) -> Ledger:
    keep = (rows.round == round) & (rows.kind == reading.WORK)
    own, answers = rows.where(keep), coded.study.answers
    flags = (column > 0 for column in (own.blind, own.assisted, own.imported))
    blind, assisted, imported = flags
    gold = np.full(answers.sizes.size, -1)
    gold[answers.item] = coded.gold
    revision = _revisions(project)
    # Loaded answers say that there was a suggestion, but not what it was.
    accepted = coded.accepted[keep] if own.suggested.any() else None
    return Ledger(
        coded.study.where(keep),
        Exposure(blind, assisted, imported, project.model_influenced, accepted),
        History(
            member_ids=coded.member_ids,
            day=own.days(),
            version=revision[own.version],
            current_version=int(revision[-1]),
            gold=gold,
            comparisons=_comparisons(project, rows, coded, round),
        ),
    )


def _comparisons(project: Project, rows: Rows, coded: _Coded, round: int) -> dict[str, Comparison]:
    """Gold that follows from the answers is never held against them."""
    answers = coded.study.answers
    unaided = (rows.round == round) & (rows.assisted == 0)
    work, has_gold = unaided & (rows.kind == reading.WORK), coded.gold >= 0
    # Gold that came in with imported answers may well have been made from them.
    loaded_together = (rows.origin == reading.IMPORTED) & (rows.imported > 0)
    made_without = np.isin(rows.origin, [reading.IMPORTED, reading.DECIDED_BEFORE])
    made_without |= (rows.origin == reading.PRINCIPAL) & (rows.member != project.principal_id)
    independent = (work & made_without & ~loaded_together) | (
        unaided & (rows.kind == reading.CHECK)
    )
    curated = work & (loaded_together | _decided_by_another(project, rows))

    def against(keep: Mask | Ints, other: Ints) -> Comparison:
        return Comparison(answers.item[keep], answers.rater[keep], answers.value[keep], other)

    key = answers.item * len(answers.raters) + answers.rater
    first, again = np.flatnonzero(work), np.flatnonzero(unaided & (rows.kind == reading.REPEAT))
    _, at_first, at_again = np.intersect1d(key[first], key[again], True, return_indices=True)
    return {
        "gold": against(independent & has_gold, coded.gold[independent & has_gold]),
        "curated_gold": against(curated & has_gold, coded.gold[curated & has_gold]),
        "self": against(first[at_first], answers.value[again[at_again]]),
    }


def _decided_by_another(project: Project, rows: Rows) -> Mask:
    """A decision in bulk is a vote that the answer took part in, so it is nobody's."""
    decided = rows.origin == reading.DECIDED
    if decided.any():
        standing = project.decisions.filter(
            undone_at=None, outcome__in=[Decision.Outcome.GOLD, Decision.Outcome.EXAMPLE]
        ).order_by("id")
        author = {
            item: None if batch else author
            for item, author, batch in standing.values_list("item", "author", "batch")
        }
        pairs = zip(rows.item[decided].tolist(), rows.member[decided].tolist(), strict=True)
        decided[decided] = [author.get(item) not in (None, member) for item, member in pairs]
    return decided


def _revisions(project: Project) -> Ints:
    """For each version number, the last version that revised the codebook."""
    numbers = range(project.version + 1)
    revised = [n if n < 2 or _revises(project.pk, project.seed, n) else 0 for n in numbers]
    return np.maximum.accumulate(revised)


@lru_cache(maxsize=4096)
def _revises(project_id: int, seed: int, number: int) -> bool:
    """New examples, names and keys leave the instrument as it was, and so its verdict."""
    versions = CodebookVersion.objects.filter(project=project_id, number__in=[number - 1, number])
    old, new = (from_spec(version.spec) for version in versions.order_by("number"))
    return not reads_alike(old, new) or _instructions(old) != _instructions(new)


def _instructions(codebook: Codebook) -> object:
    nodes = [(node.id, node.definition, node.retired) for _, node in codebook.walk()]
    return nodes, codebook.allow_none, codebook.guidelines.partition(NONE_EXAMPLES)[0].strip()


def _rounds(project: Project, rows: Rows, study: Study) -> list[Json]:
    unaided = (rows.kind == reading.WORK) & (rows.assisted == 0)
    return [
        {"round": number, "name": name, **brief(study.where(unaided & (rows.round == number)))}
        for number, name in project.rounds.order_by("number").values_list("number", "name")
    ]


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
