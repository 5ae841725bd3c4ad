"""Sorting answers into the study and its pilots, each under the codebook that it is measured by."""

from dataclasses import replace
from functools import cache

import numpy as np

from annotation.codebook import Question
from annotation.models import Project, Round
from annotation.rounds.answers import codebook_of
from reliability.project.answer_rows import AnswerRows, CorpusReader
from reliability.project.ledgers import CodedRows, RoundRows


class RoundCoder:
    """Codes each question's answers once for the study, and once for each pilot."""

    def __init__(self, project: Project, rows: AnswerRows) -> None:
        self.project, self.rows, self.corpus = project, rows, CorpusReader(project)
        self.pilots = list(project.rounds.filter(is_pilot=True).values_list("number", flat=True))
        self._codebook_of = cache(codebook_of)
        self._coded: dict[tuple[int, int], CodedRows] = {}

    def rows_of(self, question: Question, round: Round | None) -> RoundRows:
        """Return the question's answers in a round, or without one in the first coding."""
        pilot = round if round and round.is_pilot else None
        key = question.id, pilot.number if pilot else 0
        if key not in self._coded:
            self._coded[key] = self._code(question, pilot)
        return RoundRows(self._coded[key], round.number if round else 0)

    def _code(self, question: Question, pilot: Round | None) -> CodedRows:
        own = self.rows.round == pilot.number if pilot else ~np.isin(self.rows.round, self.pilots)
        rows = self.rows.where(own & (self.rows.question == question.id))
        if pilot:
            question = self._codebook_of(pilot).by_id.get(question.id, question)
            # Gold and the blind sample are the study's.
            rows = replace(rows, gold=np.zeros_like(rows.gold), blind=np.zeros_like(rows.blind))
        corpus = self.corpus.describe(rows, has_blind=not pilot)
        return CodedRows(self.project, question, rows, corpus)
