"""Examples and gold from the rows of a file."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from annotation.codebook import CANNOT_TELL, LabelIds, Question
from annotation.errors import InputError
from annotation.formats import Column, Rows, code_answers
from annotation.formats.headers import listing
from classifier.learn import Example


@dataclass(frozen=True, eq=False)
class Labelled:
    question: Question
    examples: list[Example]
    answers: list[LabelIds]
    # The answers of everyone but the principal annotator, by example.
    others: dict[str, dict[int, LabelIds]] = field(default_factory=dict)


def examples_in(rows: Rows) -> list[Example]:
    """Return an example for each item, with no context: other rows must not change its answer."""
    if rows.text is None:
        raise rows.problem("has no text column: name it with --text.")

    def cells(column: Column | None) -> list[str]:
        return [""] * len(rows.item_rows) if column is None else column.cells(rows.item_rows)

    return list(map(Example, cells(rows.text), cells(rows.target), cells(rows.document)))


def labelled_in(rows: Rows, question: Question | None, principal: str | None = None) -> Labelled:
    """Return a file's examples with their gold: the principal's answer, or else the commonest."""
    examples, coded = examples_in(rows), code_answers(rows, question)
    if rows.kind == "predictions":
        raise rows.problem("holds a model's predictions, which cannot serve as gold.")
    if principal is not None and principal not in coded.annotators:
        known = listing([name for name in coded.annotators if name])
        raise rows.problem(
            f'has no annotator "{principal}"' + (f", only {known}." if known else ".")
        )
    given: dict[int, dict[str, LabelIds]] = defaultdict(dict)
    for item, rater, answer in np.c_[coded.item, coded.annotator, coded.value].tolist():
        if isinstance(labels := coded.values[answer], tuple) and not coded.question.lacks_valence(
            labels
        ):
            given[item][coded.annotators[rater]] = labels

    found = Labelled(coded.question, [], [])
    for item, answers in given.items():
        gold = _commonest(answers) if principal is None else answers.pop(principal, None)
        if gold is not None and gold != CANNOT_TELL and examples[item].text:
            for name, answer in answers.items() if principal is not None else ():
                if answer != CANNOT_TELL:
                    found.others.setdefault(name, {})[len(found.answers)] = answer
            found.examples.append(examples[item])
            found.answers.append(gold)
    if not found.examples:
        raise InputError(f"{rows.name} has no item with both a text and a clear label.")
    if principal is None and len(coded.annotators) > 1:
        rows.notices.append("Gold is each item's commonest answer; --principal takes one person's.")
    if left_out := len(examples) - len(found.examples):
        rows.notices.append(f"Left out for having no text, no label or a tie: {left_out:,} items.")
    return found


def _commonest(answers: dict[str, LabelIds]) -> LabelIds | None:
    (answer, votes), *rest = Counter(answers.values()).most_common(2)
    return None if rest and rest[0][1] == votes else answer
