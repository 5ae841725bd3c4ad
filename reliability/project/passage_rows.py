"""A project's stored passages, read straight into columns. Nearly every answer has its own."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import orjson
from django.db.models.functions import Length

from annotation.codebook import CANNOT_TELL, Question
from annotation.codebook.values import to_key
from annotation.db import sql
from annotation.models import Item, Value
from reliability.project.answer_rows import AnswerRows
from reliability.report.valence import Coding
from reliability.stats import Answers
from reliability.stats.arrays import Ints, distinct
from reliability.stats.passages.marks import Marks
from reliability.stats.passages.study import PassageStudy

_IDS_AT_A_TIME = 10_000
_WITHOUT_BRACKETS = str.maketrans("[],", "   ")


def read_marked_rows(question: Question, rows: AnswerRows, answers: Answers) -> tuple[Coding, Ints]:
    """Return the rows as a study, and the code of each row's gold in it, or -1.

    `answers` has all but the values.
    """
    ids, code = distinct(np.concatenate([rows.value, rows.gold]))
    value, gold = np.split(code, 2)
    stored = dict(_read(Value, ids, "key"))
    # The id 0 stands for no gold.
    keys = [stored.get(id, to_key(CANNOT_TELL)) for id in ids.tolist()]
    is_told = np.array([key != to_key(CANNOT_TELL) for key in keys], bool)
    marks = _to_marks(
        question, [key if told else "[]" for key, told in zip(keys, is_told, strict=True)]
    )
    item_ids = rows.item[rows.item_rows]
    lengths = dict(_read(Item, item_ids, Length("text")))
    length = np.array([lengths[id] for id in item_ids.tolist()], np.intp)
    study = PassageStudy(
        question, replace(answers, value=value, values=range(ids.size)), marks, length
    )
    return Coding(study, is_told[value], is_told[value], None), np.where(is_told[gold], gold, -1)


def _read(table: type[Value | Item], ids: Ints, column: str | Length) -> "chain[tuple[int, Any]]":
    return chain.from_iterable(
        table._base_manager.filter(id__in=sql.listed(some)).values_list("id", column)
        for some in sql.batches(ids.tolist(), _IDS_AT_A_TIME)
    )


def _to_marks(question: Question, keys: list[str]) -> Marks:
    """Read keys as one run of numbers, once they have lost their notes."""
    keys = [str([one[:3] for one in orjson.loads(key)]) if '"' in key else key for key in keys]
    sizes = np.array([key.count("[") - 1 for key in keys], np.intp)
    numbers = "".join(keys).translate(_WITHOUT_BRACKETS).strip()
    start, end, label = np.fromstring(numbers, np.intp, sep=" ").reshape(-1, 3).T
    ids, code = distinct(label)
    position = np.array([question.position[question.label(id).id] for id in ids.tolist()], np.intp)
    return Marks.of(np.repeat(np.arange(len(keys)), sizes), start, end, position[code], len(keys))
