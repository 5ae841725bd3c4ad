import io
import random
from dataclasses import replace

import numpy as np
import pytest

from annotation.codebook.question_spec import from_names, question_from_spec, question_to_spec
from annotation.codebook.spec import builtin_codebook
from classifier.learn import Example, consistency, storage
from classifier.learn.folds import assign_folds
from classifier.learn.trainer import train
from tests.classifier.learn.corpora import SETS, SINGLE, TOPICS, accuracy, corpus, sentence
from tests.stored.models import Letters


def fit(question, examples, answers, **options):
    return train(question, examples, answers, curve=False, **options)


@pytest.mark.parametrize(("question", "least"), [(SINGLE, 0.95), (SETS, 0.75)])
def test_it_learns_and_survives_storage(question, least):
    trained = fit(question, *corpus(question, 200))
    examples, answers = corpus(question, 100, seed=1)
    before = list(trained.model.predict(examples))
    assert accuracy(before, answers) >= least
    data = storage.to_bytes(trained.model)
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        assert all(array.dtype != object for array in arrays.values())
    for a, b in zip(before, storage.from_bytes(data).predict(examples), strict=True):
        assert (a.answer, a.neighbours, a.suggest) == (b.answer, b.neighbours, b.suggest)
        assert a.confidence == pytest.approx(b.confidence)


def test_random_labels_are_not_remembered_through_duplicates():
    draw = random.Random(0)
    examples = [Example(sentence(draw, [f"unique{n}word"])) for n in range(150)]
    answers = [SINGLE.answer([draw.choice(list(TOPICS))]) for _ in examples]
    shouted = [Example(f" {example.text.upper()}") for example in examples]
    trained = fit(SINGLE, examples + shouted, answers * 2)
    again = list(trained.model.predict(examples))
    assert trained.scores["accuracy"] < 0.45
    assert [p.answer for p in again] == [p.answer for p in trained.held_out[:150]]
    assert np.mean([p.confidence for p in again]) < 0.5
    for index, near in enumerate(trained.model.neighbours(examples)):
        assert near
        assert all(n.index % 150 != index for n in (*near, *again[index].neighbours))


def test_folds_keep_documents_whole_and_duplicates_together():
    examples = [Example(f"Line {n}", document=f"d{n // 10}") for n in range(100)]
    examples += [Example("Thank you.", document=f"d{n}") for n in range(10)]
    folds = assign_folds(examples, 5)
    assert all(len({*folds[n : n + 10]}) == 1 for n in range(0, 110, 10))
    assert len({*folds}) == 5
    assert list(assign_folds(examples[::-1], 5)) == list(folds[::-1])


def test_one_headline_is_good_for_one_company_and_bad_for_another():
    question, draw = from_names(["Good", "Bad"]), random.Random(0)
    examples, answers = [], []
    for n in range(60):
        firms = [f"Firm{n}a", f"Firm{n}b"]
        moves = draw.sample([("soars", "Good"), ("plunges", "Bad")], 2)
        text = "; ".join(
            f"{firm} {verb} today" for firm, (verb, _) in zip(firms, moves, strict=True)
        )
        examples += [Example(text, firm) for firm in firms]
        answers += [question.answer([name]) for _, name in moves]
    text = "Acme plunges today; C++ (Holdings) soars today"
    targets = [Example(text, "acme"), Example(text, "C++ (Holdings)")]
    predictions = fit(question, examples, answers).model.predict(targets)
    assert [question.format(p.answer) for p in predictions] == ["Bad", "Good"]


def test_the_surrounding_sentences_count_only_where_they_help():
    examples, answers = corpus(SINGLE, 200)
    others = corpus(SINGLE, 200, seed=2)[0]
    telling = [Example(f"It is number {n}", before=e.text) for n, e in enumerate(examples)]
    idle = [replace(e, before=other.text) for e, other in zip(examples, others, strict=True)]
    assert fit(SINGLE, telling, answers).scores["accuracy"] > 0.9
    assert fit(SINGLE, idle, answers).model.weights["context"] == 0


def test_a_tree_backs_off_to_what_the_text_tells():
    question, draw = builtin_codebook("headlines").question(), random.Random(0)
    labels = [label for label in question.labels if label.valence][:21]
    chosen = draw.choices(labels, k=400)
    examples = [Example(sentence(draw, [label.factor, label.valence])) for label in chosen]
    trained = fit(question, examples, [(label.id,) for label in chosen])
    partial = [
        (p.partial, label) for p, label in zip(trained.held_out, chosen, strict=True) if p.partial
    ]
    assert sum(p.suggest for p in trained.held_out) < 10
    assert sum(p.level == "factor_valence" for p, _ in partial) > 300
    assert np.mean([label.id in p.labels for p, label in partial]) >= 0.9


def test_with_no_gold_it_speaks_only_from_definitions():
    texts = [Example("the bank raised the price of a loan"), Example("zzz qqq")]
    defined = question_from_spec(
        {"labels": [{"name": n, "definition": " ".join(w)} for n, w in TOPICS.items()]}
    )
    known, unknown = storage.from_bytes(storage.to_bytes(train(defined, [], []).model)).predict(
        texts
    )
    assert (defined.format(known.answer), known.suggest, unknown.suggest) == ("Money", True, False)
    assert not any(p.suggest for p in train(SINGLE, [], []).model.predict(texts))


@pytest.mark.parametrize(
    "question",
    [SINGLE, SETS, builtin_codebook("headlines").question(), builtin_codebook("values").question()],
)
@pytest.mark.parametrize("texts", [["one"], ["", " ", "?"], ["同じ文"] * 40, ["a" * 99_999, "😀"]])
def test_odd_gold_gives_valid_answers(question, texts):
    answer = (question.labels[1].id,)
    trained = train(question, [Example(t, "x") for t in texts], [answer] * len(texts))
    for prediction in [*trained.held_out, *trained.model.predict([Example(""), Example("new")])]:
        assert 0 <= prediction.confidence <= 1
        assert 0 <= prediction.priority <= 1
        assert question.answer(question.names(prediction.answer)) == prediction.answer


def test_assisted_gold_neither_scores_nor_calibrates():
    examples, answers = corpus(SINGLE, 120)
    trained = fit(SINGLE, examples, answers, assisted=[True] * 120)
    assert trained.scores["items"] == 0
    assert trained.model.weights == pytest.approx(fit(SINGLE, [], []).model.weights)
    assert accuracy(trained.held_out, answers) > 0.9


def test_a_retired_label_is_never_the_answer():
    spec = question_to_spec(SINGLE)
    spec["labels"][0]["retired"] = True
    trained = fit(question_from_spec(spec), *corpus(SINGLE, 90))
    assert SINGLE.answer(["Food"]) not in {p.answer for p in trained.held_out}


def test_progress_rises_and_the_curve_grows():
    shares = []
    trained = train(SETS, *corpus(SETS, 150), progress=lambda _, share: shares.append(share))
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert [point["examples"] for point in trained.curve] == [15, 30, 60, 120]
    assert trained.curve[-1]["f"] > trained.curve[0]["f"]


@pytest.mark.parametrize("question", [SINGLE, SETS])
def test_a_prediction_is_the_same_to_the_last_digit_in_any_batch(question):
    model = fit(question, *corpus(question, 120), embedder=Letters()).model
    texts = [*corpus(question, 40, seed=1)[0], Example(""), Example("soup for Acme", "Acme")]
    for text, together in zip(texts, model.predict(texts, Letters()), strict=True):
        (alone,) = model.predict([text], Letters())
        assert np.array_equal(alone.probabilities, together.probabilities)
        assert (alone.answer, alone.neighbours) == (together.answer, together.neighbours)


def test_a_new_topic_is_more_novel_and_comes_first():
    model = fit(SINGLE, *corpus(SINGLE, 90)).model
    usual, new = model.predict([corpus(SINGLE, 1, seed=5)[0][0], Example("quantum wyvern physics")])
    assert new.novelty > usual.novelty
    assert new.priority > usual.priority


@pytest.mark.parametrize("question", [SINGLE, SETS])
def test_changed_gold_is_doubted_first(question):
    examples, answers = corpus(question, 300)
    changed = [i for i, answer in enumerate(answers) if answer == question.answer(["Food"])][:4]
    for index in changed:
        answers[index] = question.answer(["Sport"])
    found = consistency.doubts(question, answers, fit(question, examples, answers).held_out)
    assert {doubt.index for doubt in found[:4]} == {*changed}


def test_clashes_need_a_like_text_the_same_target_and_other_gold():
    text = "Acme shares rise sharply after the third quarter results beat forecasts"
    examples = [
        Example(text, "Acme"),
        Example(text.upper(), "acme"),
        Example(text.replace("third", "second"), "Acme"),
        Example(text, "Other"),
        Example("Acme shares fall", "Acme"),
    ]
    found = consistency.clashes(examples, [(4,), (8,), (4,), (12,), (12,)])
    assert [(c.first, c.second, c.similarity == 1) for c in found] == [(0, 1, True), (1, 2, False)]
