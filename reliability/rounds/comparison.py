"""The figures of a project's rounds, side by side. Rounds are never pooled."""

from collections.abc import Sequence

from annotation.codebook import Question
from annotation.items.filters import MIN_ITEMS_FOR_ANNOTATORS
from annotation.models import Member, Round
from annotation.rounds.answers import in_rounds
from reliability.project.answer_rows import read_answers
from reliability.project.figures import reported_questions
from reliability.project.ledgers import RoundRows
from reliability.project.round_coder import RoundCoder
from reliability.report import Json, passages
from reliability.report.figures import brief, by_label
from reliability.stats import Figure, Study
from reliability.stats.passages.study import PassageStudy

_HIDDEN = Figure(
    None,
    reason=f"Hidden from those who annotate until {MIN_ITEMS_FOR_ANNOTATORS} items have answers.",
).as_dict()


def compare_rounds(member: Member, rounds: Sequence[Round]) -> list[Json]:
    """Return, for each question that has a report, its figures in each of these rounds."""
    if not rounds:
        return []
    project = member.project
    ids = [question.id for question in reported_questions(project.codebook)]
    rows = read_answers(project, ids, in_rounds(rounds))
    # Read second, so that the codebook knows every label in the answers.
    project.refresh_from_db()
    coder = RoundCoder(project, rows)
    return [
        {
            "question": question.name,
            "rounds": [
                _measure(member, question, one, coder.rows_of(question, one)) for one in rounds
            ],
        }
        for question in map(project.codebook.by_id.__getitem__, ids)
    ]


def _measure(member: Member, question: Question, round: Round, rows: RoundRows) -> Json:
    """Return the figures of all independent answers, less what would give others' answers away."""
    version = rows.version(None, "unassisted")
    study = rows.study("unassisted", version)
    used = sorted(set(rows.rows.version[rows.work & rows.under(version)].tolist()))
    found = {"round": round.number, "name": round.name, "versions": used, **brief(study)}
    if member.annotates and 0 < found["items"] < MIN_ITEMS_FOR_ANNOTATORS:
        figures = found.keys() & {"alpha", "percent", "f1_exact", "f1_overlap"}
        return found | dict.fromkeys(figures, _HIDDEN) | {"labels": {}}
    return found | {"labels": _by_label(question, study) if found["paired_items"] else {}}


def _by_label(today: Question, study: Study) -> Json:
    """Return α and the uses of each label or category, under the name that it has today."""
    if not today.labels:
        return {}
    level = study.levels.get("category", study)
    figures = (
        passages.by_label(level) if isinstance(level, PassageStudy) else by_label(level)["labels"]
    )
    return {
        today.categories.get(label.node.id, label.node).name: {
            key: figures[label.name][key] for key in ("count", "alpha")
        }
        for label in level.question.labels
        if figures[label.name]["count"]
    }
