import numpy as np

from goldstandard import splits
from goldstandard.decisions import decide
from goldstandard.releases import create_release
from goldstandard.rows import gold_rows, release_rows


def test_rows_say_how_each_item_came_to_be_gold(team):
    team.answered(0, "Wealth", "Wealth")
    item = team.answered(1, "Wealth", "Power")
    team.answered(2, "Wealth", "")
    decide(team.kim, item_id=item.pk, labels=[], reason="gap", note="Neither.")
    assert [(r.item, r.label, r.origin, r.reason, r.note) for r in gold_rows(team.project)] == [
        ("1", "Wealth", "agreed", "", ""),
        ("2", "(none)", "decided", "gap", "Neither."),
    ]
    release = create_release(team.kim, name="v1")
    assert list(release_rows(release, splits=True)) == list(gold_rows(team.project, splits=True))


def test_splits_keep_documents_and_duplicates_together():
    documents = np.repeat(np.arange(1, 101), 10)
    texts = np.random.default_rng(0).integers(2**52, size=1000)
    texts[5:300:10] = texts[505:800:10]
    sides = splits.assign(documents, texts)
    for together in (documents, texts):
        assert len({*zip(together, sides, strict=True)}) == len({*together})
    assert np.allclose(np.bincount(sides) / 1000, [0.8, 0.1, 0.1], atol=0.02)


def test_a_phrase_in_every_document_does_not_empty_the_test_split():
    texts = np.random.default_rng(0).integers(2**52, size=200)
    texts[::10] = 7
    sides = splits.assign(np.repeat(np.arange(1, 21), 10), texts)
    assert np.bincount(sides).tolist() == [164, 18, 18]
    assert {*sides[::10]} == {splits.TRAIN}


def test_three_documents_fill_three_splits():
    assert {*splits.assign(np.repeat([1, 2, 3], 4), np.arange(12))} == {0, 1, 2}
