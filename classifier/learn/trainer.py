"""Trains the default suggester."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from annotation.codebook import LabelIds, Question
from annotation.progress import Progress, no_progress
from classifier.learn import (
    MIN_SCORED,
    Evidence,
    Example,
    Flags,
    Floats,
    Indices,
    Prediction,
    blend,
    decide,
    ridge,
)
from classifier.learn.embeddings import Embedder
from classifier.learn.emphasis import emphasis, scaled
from classifier.learn.experts import Experts
from classifier.learn.features import Features, descriptions
from classifier.learn.folds import assign_folds
from classifier.learn.model import CHUNK, VOTERS, Model, Part, embed, gold_table, in_chunks
from classifier.learn.neighbours import Nearest
from classifier.learn.scores import indicators, score, summary
from classifier.learn.shortlists import index_of

FOLDS = 5
FEWEST = 15
CONTEXT_PENALTY = 3.0
# Floors that every prediction clears, and that none does.
FREE, SILENT = 0.0, 2.0


@dataclass(frozen=True, eq=False)
class Trained:
    model: Model
    # For each example, the prediction of a model that saw neither its document nor a duplicate.
    held_out: list[Prediction]
    # `scores.score` of those predictions, on the examples that were not assisted.
    scores: dict[str, Any]
    # Held-out `scores.summary` by the number of `examples` trained on, smallest first.
    curve: list[dict[str, float]]
    # How many different texts it was scored on.
    scored_count: int

    @property
    def beats_base_rates(self) -> bool:
        """Whether enough held-out gold showed it better than going by how common each label is."""
        return self.model.parts[-1].floor == FREE


def train(
    question: Question,
    examples: Sequence[Example],
    answers: Sequence[LabelIds],
    *,
    assisted: Sequence[bool] | None = None,
    embedder: Embedder | None = None,
    progress: Progress = no_progress,
    curve: bool = True,
    evidence: Evidence | None = None,
) -> Trained:
    """Learn one question from gold, and score the model by cross-validation.

    Args:
        question: A question with labels. With no examples, the model rests on their definitions.
        examples: The texts that have gold.
        answers: Each example's gold, from `question.answer`. None may be "cannot tell".
        assisted: Which examples got their gold with a suggestion in view. They are learnt from,
            but never used to choose settings, calibrate or score.
        embedder: From `embeddings.load`. Without one, the model reads words and characters only.
        progress: Is told the name of each step, and the share of the work that is done.
        curve: Whether to train on smaller parts too, for a learning curve.
        evidence: More for the blend, from `thorough.tuning`. It sets the folds, and has no curve.

    Returns:
        The model, with its held-out predictions and their scores.

    >>> from annotation.codebook.question_spec import from_names
    >>> tone = from_names(["Good", "Bad"])
    >>> examples = [Example(f"{word} meal {n}") for n in range(20) for word in ("Fine", "Vile")]
    >>> answers = [tone.answer([name]) for name in 20 * ["Good", "Bad"]]
    >>> trained = train(tone, examples, answers, curve=False)
    >>> trained.scores["accuracy"], trained.beats_base_rates
    (1.0, True)
    """
    answers = [question.resolve(answer) for answer in answers]
    trusted = np.ones(len(examples), bool) if assisted is None else ~np.array(assisted, bool)
    texts = [*examples, *(example for _, example in descriptions(question))]
    if embedder:
        vectors = embedder.embed(texts, lambda share: progress("Reading the texts", 0.3 * share))
    else:
        vectors = embed(texts, None)
    blank = Model(
        question,
        list(examples),
        answers,
        embedder.name if embedder else "",
        embedder.digest if embedder else "",
        vectors.astype(np.float16),
        evidence.folds if evidence else assign_folds(examples, FOLDS),
        parts=[],
        evidence=evidence,
    )
    del vectors
    model, held_out = _fit(blank, trusted, lambda share: progress("Training", 0.3 + 0.55 * share))
    progress("Drawing the learning curve", 0.85)
    points = _curve(model, held_out, trusted) if curve and not evidence else []
    scored = np.flatnonzero(trusted)
    scores = score(question, [answers[i] for i in scored], [held_out[i].answer for i in scored])
    progress("Done", 1)
    return Trained(model, held_out, scores, points, len({*model.features.rows.keys[scored]}))


def _fit(
    blank: Model,
    trusted: Flags,
    progress: Callable[[float], None] = lambda share: None,
    *,
    for_new_texts: bool = False,
) -> tuple[Model, list[Prediction]]:
    """Return the model and its held-out predictions, or `for_new_texts` just its last part."""
    question, folds = blank.question, blank.folds
    gold = gold_table(question, blank.answers)
    features = Features(question, blank.examples, blank.vectors.astype(np.float32))
    rows, index = features.rows, index_of(features)
    unseen = [folds == number for number in range(folds.max(initial=-1) + 2)]
    # Sets of labels are noisier than single labels, and bear a stronger penalty.
    penalty, meaning_penalty = (1.5, 1.5) if question.multiple else (0.7, 0.35)
    dense = ridge.kernel_weights(
        rows.meaning, features.landmarks, gold, unseen, penalty=meaning_penalty
    )

    scores = np.zeros((len(blend.EXPERTS), *gold.shape), np.float32)
    searches: list[tuple[int, Indices, Nearest]] = []
    team = []
    words = _word_duals(features, gold, unseen, penalty)
    context = ridge.sparse_duals(rows.context, gold, unseen, CONTEXT_PENALTY)
    for number, held in enumerate(unseen):
        progress(0.9 * number / len(unseen))
        experts = Experts(features, gold, held, next(words), next(context), dense[number])
        for chunk in in_chunks(np.flatnonzero(held), question):
            nearest = index.search(rows[chunk], VOTERS, held)
            scores[:, chunk] = experts.scores(rows[chunk], nearest)
            searches.append((number, chunk, nearest))
        # A copy lacks the features' weights, which are large and are rebuilt when needed.
        team.append(replace(experts))
    del words, context, experts

    if blank.evidence:
        scores = np.r_[scores, blank.evidence.held_out]
    extra = blank.evidence.names if blank.evidence else ()
    if for_new_texts:
        team, searches = team[-1:], []
    # Each fold's blend and thresholds come from the other folds, so held-out scores are honest.
    parts = [_tune(question, one, scores, trusted & ~one.unseen, extra) for one in team]
    held_out: dict[int, Prediction] = {}
    for number, chunk, nearest in searches:
        made = parts[number].predictions(question, scores[:, chunk], nearest)
        held_out.update(zip(chunk.tolist(), made, strict=True))
    return replace(blank, parts=parts), [held_out[place] for place in sorted(held_out)]


def _word_duals(
    features: Features, gold: Flags, unseen: Sequence[Flags], penalty: float
) -> Iterator[np.ndarray]:
    words = features.rows.words
    if not features.are_long:
        yield from ridge.sparse_duals(words, gold, unseen, penalty)
        return
    for held in unseen:
        seen = np.flatnonzero(~held)
        weighted = scaled(words, emphasis(words[seen], gold[seen]))
        yield from ridge.sparse_duals(weighted, gold, [held], penalty)


def _tune(
    question: Question, experts: Experts, scores: Floats, usable: Flags, extra: Sequence[str]
) -> Part:
    terms = blend.Terms(question, experts.gold[~experts.unseen], extra)
    chosen = np.flatnonzero(usable)
    chosen = chosen[np.argsort(experts.features.rows.keys[chosen], kind="stable")][:20_000]
    gold = experts.gold[chosen]
    blended = blend.fit(terms, scores[:, chosen], gold)
    chunks = in_chunks(chosen, question) or [chosen]
    chances = np.concatenate([blended.probabilities(terms, scores[:, some]) for some in chunks])
    thresholds = decide.fit_thresholds(question, chances, gold)
    # Copies of a text are one piece of evidence.
    once = np.unique(experts.features.rows.keys[chosen], return_index=True)[1]
    floor = _floor(question, terms, chances[once], gold[once])
    return Part(experts, terms, blended, thresholds, floor)


def _floor(question: Question, terms: blend.Terms, chances: Floats, gold: Flags) -> float:
    """Suggest only what is better than going by how common each label is."""
    if len(gold) >= MIN_SCORED:
        # The gain in Brier score must exceed its standard error.
        gains = (np.square(terms.prior - gold) - np.square(chances - gold)).sum(axis=1)
        return FREE if gains.mean() > gains.std() / np.sqrt(len(gains)) else SILENT
    described = any(label.node.definition or label.node.examples for label in question.labels)
    usual = float(terms.prior.max())
    # Too little gold to check: speak only where the odds are well above the commonest label's.
    return 2.5 * usual / (1 + 1.5 * usual) if described else SILENT


def _curve(model: Model, held_out: list[Prediction], trusted: Flags) -> list[dict[str, float]]:
    """Score models that are trained on less and less of four folds, all on the same fifth."""
    question, features = model.question, model.features
    test = np.flatnonzero((model.folds == 0) & trusted)[:CHUNK]
    rest = np.flatnonzero(model.folds != 0)
    if not len(test) or len(rest) < FEWEST:
        return []
    rest = rest[np.argsort(features.rows.keys[rest], kind="stable")]
    truth = indicators(question, [model.answers[i] for i in test])

    def point(size: int, predictions: list[Prediction]) -> dict[str, float]:
        given = indicators(question, [prediction.answer for prediction in predictions])
        return {"examples": size, **summary(truth, given)}

    points = [point(len(rest), [held_out[i] for i in test])]
    size = len(rest)
    while (size := size // (2 if size < 2_000 else 5)) >= FEWEST and len(points) < 6:
        some = rest[:size]
        smaller = _fit(_subset(model, some), trusted[some], for_new_texts=True)[0]
        examples = [model.examples[i] for i in test]
        rows = smaller.features.transform(examples, model.vectors[test].astype(np.float32))
        points.append(point(size, smaller.predict_rows(rows)))
    return points[::-1]


def _subset(model: Model, chosen: Indices) -> Model:
    examples = [model.examples[i] for i in chosen]
    return replace(
        model,
        examples=examples,
        answers=[model.answers[i] for i in chosen],
        vectors=np.r_[model.vectors[chosen], model.vectors[len(model.examples) :]],
        folds=assign_folds(examples, FOLDS),
    )
