import numpy as np
import pytest

from annotation.errors import InputError
from classifier.learn import Example, paper
from classifier.learn.paper import Variant
from classifier.learn.paper_tables import tables
from classifier.learn.scores import summary
from tests.classifier.learn.corpora import SETS, corpus


def test_f_and_macro_f1_differ_as_worked_by_hand():
    gold = np.array([[1, 1], [1, 0], [1, 0], [1, 0]], bool)
    given = np.array([[1, 1], [0, 1], [0, 1], [0, 1]], bool)
    # Precision is 1 and 1/4, recall 1/4 and 1.
    assert summary(gold, given)["f"] == pytest.approx(0.625)
    assert summary(gold, given)["macro_f1"] == pytest.approx(0.4)


def test_stems_seen_four_times_or_fewer_are_dropped():
    collection = paper.Collection([Example("connected rare")] * 4 + [Example("Connections")])
    assert collection.words.toarray().tolist() == [[1]] * 5


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        (Variant(1), [1 / 2, 1 / 2, 0]),
        (Variant(1, train=2), [0, 1, 0]),
        (Variant(3), [2 / 3, 1 / 3, 0]),
        (Variant(3, "iw"), [(1 + 2**-0.5) / (2 + 2**-0.5), 1 / (2 + 2**-0.5), 0]),
        (Variant(40), [1 / 2, 1 / 4, 1 / 4]),
    ],
)
def test_votes_as_worked_by_hand(variant, expected):
    # The squared distances from the last text are 1, 2 and 3. Its duplicate does not vote.
    texts = ["a b", "a b c", "a b c d", "A", "a b c d " * 5, "a"]
    gold = np.array([[1, 1, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0]], bool)
    gold[3, 0] = variant.train == 1
    collection = paper.Collection(list(map(Example, texts)))
    scores = collection.label_scores(np.arange(4), gold, np.array([5]), [variant])[variant]
    assert scores[0] == pytest.approx(expected, abs=1e-3)


def test_oracle_takes_ties_but_no_zero():
    scores = np.array([[0.4, 0.3, 0.3, 0], [1, 0, 0, 0]])
    gold = np.array([[1, 0, 0, 1], [0, 1, 1, 0]], bool)
    assert paper.oracle(scores, gold).tolist() == [[1, 1, 1, 0], [1, 0, 0, 0]]


def test_the_tables_hold_every_variant_and_score_annotators_like_the_classifier():
    examples, answers = corpus(SETS, 120)
    others = {"same": dict(enumerate(answers[:30])), "silent": dict.fromkeys(range(30), ())}
    found = tables(SETS, examples, answers, others)
    assert len(found["table2"]) == 10 * 2 * 2 * 2
    assert max(row["f"] for row in found["table2"]) > 0.8
    assert [(r["rater"], r["macro_f1"]) for r in found["table3"][:2]] == [
        ("same", 1),
        ("silent", 0),
    ]
    gold, same, silent, classifier = found["table4"]
    assert gold["counts"] == same["counts"]
    assert silent["counts"]["(none)"] == classifier["items"] == 30
    with pytest.raises(InputError, match="10 different texts"):
        tables(SETS, examples[:5], answers[:5])


def test_the_best_threshold_is_the_one_whose_answers_score_highest():
    for seed in range(5):
        draw = np.random.default_rng(seed)
        gold = draw.random((40, 5)) < [0.5, 0.3, 0.2, 0.1, 0]
        scores = (0.1 * gold + 0.2 * draw.random(gold.shape)).round(2)
        each = [
            summary(gold, paper.above(scores, t, force_one=True))["f"] for t in paper.THRESHOLDS
        ]
        assert paper.best_threshold(scores, gold) == paper.THRESHOLDS[np.argmax(each)]
