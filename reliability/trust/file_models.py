"""The `models` of a file's report: each model in the file, held against the people in it."""

from collections import defaultdict

import numpy as np

from annotation.codebook import Question
from annotation.errors import InputError
from annotation.formats.layouts.model_rows import model_and_run
from reliability.report import Json
from reliability.report.valence import code_answers
from reliability.stats import Answers
from reliability.stats.arrays import Mask
from reliability.stats.model_evidence import stability, weigh_model, without_run
from reliability.trust.verdict import Candidate, assess

MAX_MODELS = 100


def assess_models(
    question: Question, answers: Answers, is_reference: Mask, *, basis: str, epsilon: float
) -> dict[str, Json]:
    """Return each model's entry by name. `is_reference` marks the people's answers that count.

    Of a model's several runs, the first is scored and all give its stability.
    """
    study, known, _, _ = code_answers(question, answers)
    people = study.where(known & is_reference)
    runs: dict[str, list[tuple[tuple[int, str], int]]] = defaultdict(list)
    for code, rater in enumerate(answers.raters):
        if found := model_and_run(rater):
            runs[found[0]].append(((len(found[1]), found[1]), code))
    if len(runs) > MAX_MODELS:
        raise InputError(f"The file is over the limit of {MAX_MODELS} models.")
    entries = {}
    for name in sorted(runs):
        own = study.answers.where(known & (answers.rater == min(runs[name])[1]))
        made = np.full(people.answers.sizes.size, -1)
        made[own.item] = own.value
        evidence, duels = weigh_model(people, made)
        repeats = [c for one in runs if without_run(one) == without_run(name) for _, c in runs[one]]
        evidence["stability"] = stability(study.where(known & np.isin(answers.rater, repeats)))
        by_name = {answers.raters[code]: duel for code, duel in duels.items()}
        entries[name] = assess(Candidate(name, "loaded", basis, evidence, by_name), epsilon)
    return entries
