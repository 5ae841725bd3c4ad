"""The report of a project: that of each question's answers, with what only the database knows."""

from functools import cached_property

import numpy as np

from annotation.codebook import Codebook, Question
from annotation.items.states import count_states, in_state
from annotation.models import Assignment, Item, Project, Round
from annotation.rounds.answers import in_round
from annotation.rounds.pilot_history import list_answered_pilots
from annotation.team.set_aside import count_set_aside
from classifier.prevalence import report_figures
from reliability.project import filters
from reliability.project.answer_rows import read_answers
from reliability.project.round_coder import RoundCoder
from reliability.report import Json
from reliability.report.build import build_report
from reliability.report.ledger import Ledger
from reliability.report.questions import join_reports


def project_report(project: Project, chosen: Json | None = None) -> Json:
    """Return the report of the project's one question, of the chosen one, or of all by name.

    `chosen` is what `ReportFilters.chosen` gives.
    """
    chosen, codebook = chosen or {}, project.codebook
    ids = [one.id for one in reported_questions(codebook)]
    ids = [chosen["question"]] if "question" in chosen else ids
    reporter = _Reporter(project, ids, chosen)
    reports = {question.name: reporter.report(question) for question in reporter.questions}
    if codebook.is_plain or "question" in chosen:
        return reports[reporter.questions[0].name]
    return join_reports(project.name, reports, **reporter.about)


def reported_questions(codebook: Codebook) -> list[Question]:
    """Return the questions that have a report."""
    return [one for one in codebook.questions if one.kind != "text"]


class _Reporter:
    """Reads once what the reports of a project's questions share."""

    def __init__(self, project: Project, question_ids: list[int], chosen: Json) -> None:
        self.project, self.chosen = project, chosen
        self.is_whole = not chosen.keys() - filters.OF_WHOLE_CORPUS
        by_id = project.codebook.by_id
        read = {*question_ids, *(self._first_filter(by_id[id]).id for id in question_ids)}
        selection = filters.select_answers(project, [by_id[id] for id in read], chosen)
        self.rounds = list(project.rounds.order_by("number"))
        self.round = next((r for r in self.rounds if r.number == chosen.get("round")), None)
        self.pilot = self.round if self.round and self.round.is_pilot else None
        if self.pilot:
            selection, self.rounds = selection & in_round(self.pilot), [self.pilot]
        rows = read_answers(project, read, selection)
        # Read second, so that the codebook knows every label in the answers.
        project.refresh_from_db()
        self.questions = [project.codebook.by_id[id] for id in question_ids]
        self.coder = RoundCoder(project, rows)
        self.about: Json = {
            "notice": project.notice,
            "selection": filters.describe(project, chosen),
        }
        if not self.pilot and (pilots := list_answered_pilots(project)):
            self.about["pilots"] = pilots
        if aside := count_set_aside(project):
            self.about["set_aside"] = aside

    def report(self, question: Question) -> Json:
        project, chosen = self.project, self.chosen
        round = self.coder.rows_of(question, self.round)
        coded = round.coded
        pooled = round.ledger(None, by_category=coded.by_category is not None)
        basis = chosen.get("basis") or ("unassisted" if self.pilot else pooled.headline)
        version = round.version(chosen.get("version"), basis)
        has_unknown = (coded.told & ~coded.known)[round.work & round.under(version)].any()
        is_pooled = version is None and coded.by_category is None
        ledger = pooled if is_pooled else round.ledger(version)
        by_category = round.ledger(version, by_category=True) if has_unknown else None
        more: Json = {"progress": None, "prevalence": {}}
        if self.is_whole:
            more["shortfall"] = self._find_shortfall(question, by_category or ledger, basis)
            more["progress"] = self._count_progress(question, pooled)
            if question.kind == "labels":
                more["prevalence"] = report_figures(project, question, version)
        if not project.codebook.is_plain:
            asked_if = project.codebook.condition_in_words(question)
            more |= {"question": question.name, "asked_if": asked_if or None}
        return build_report(
            ledger,
            title=project.name,
            codebook=project.codebook.name,
            basis=basis,
            by_category=by_category,
            version=version,
            # Imported answers carry the version of their loading, which says nothing.
            versions=round.by_version(basis, ledger, version) if basis != "imported" else [],
            rounds=[self._measure_round(question, one) for one in self.rounds],
            **self.about | more,
        )

    def _first_filter(self, question: Question) -> Question:
        """Return the question that everyone is asked on the way to this one, or this one itself."""
        while question.ask_if:
            question = self.project.codebook.by_id[question.ask_if[0].question]
        return question

    def _find_shortfall(self, question: Question, ledger: Ledger, basis: str) -> str | None:
        """Say why the answers cannot speak for the corpus, if they cannot.

        The items that pass a filter may well lie unevenly, so a question that has followed its
        filter from the start goes by the items on which that filter was answered.
        """
        first = self._first_filter(question)
        if first is not question and question.id in self.project.codebook_at(1).by_id:
            ledger = self.coder.rows_of(first, None).ledger(None, by_category=True)
        return ledger.shortfall(basis)

    def _measure_round(self, question: Question, round: Round) -> Json:
        rows = self.coder.rows_of(question, round)
        version = rows.version(self.chosen.get("version"), "unassisted")
        about = {"round": round.number, "name": round.name, "version": version}
        return about | {"pilot": round.is_pilot} | rows.brief("unassisted", version)

    def _count_progress(self, question: Question, ledger: Ledger) -> Json:
        done = int(np.count_nonzero(ledger.studies["blind"].answers.sizes > 1))
        found = self._states[question.id] | self._shared_progress | {"blind_done": done}
        if not self.project.codebook.is_plain:
            # Many blind items never get two answers to a question that depends on a filter.
            found["blind_left"] = self._blind_left
        if question.ask_if:
            answered = self.project.items.filter(state=Item.State.DISPUTED, vacancies=0)
            is_open = in_state(self.project, question, Item.State.OPEN)
            found["behind_disputes"] = answered.filter(is_open).count()
        return found

    @cached_property
    def _states(self) -> dict[int, Json]:
        return count_states(self.project, self.questions)

    @cached_property
    def _blind_left(self) -> int:
        return self.project.items.filter(blind=True, vacancies__gt=0).count()

    @cached_property
    def _shared_progress(self) -> Json:
        members, items = self.project.members.filter(set_aside=False), self.project.items
        skipped = Assignment.objects.filter(member__in=members, status=Assignment.Status.SKIPPED)
        skipped = skipped.exclude(kind=Assignment.Kind.PILOT)
        return {"blind": items.filter(blind=True).count(), "skips": skipped.count()}
