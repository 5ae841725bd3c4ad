import csv
import json
import random
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pytest

from annotation.codebook.question_spec import question_from_spec
from reliability.report.build import build_report
from reliability.report.ledger import Ledger
from reliability.report.packed import pack
from reliability.report.text import as_text
from reliability.stats import jackknife
from reliability.stats.passages import estimates, overlaps
from reliability.stats.passages.study import PassageStudy
from tests.needs import shared
from tests.reliability.passages import oracle

LABELS = ["A", "B", "C"]
KEYS = {
    "u_alpha": "alpha",
    "u_alpha_pooled": "alpha_pooled",
    "u_alpha_any_label": "alpha_any_label",
}


def study_of(texts, /, labels=LABELS, **options):
    rows = [
        (item, name, *one)
        for item, (_, readers) in enumerate(texts)
        for name, own in readers.items()
        for one in own or [(None, None, None)]
    ]
    question = question_from_spec({"kind": "passages", "labels": labels})
    lengths = {item: length for item, (length, _) in enumerate(texts)}
    return PassageStudy.from_passages(question, rows, lengths, **options)


def report_of(texts, labels=LABELS, **options):
    return build_report(Ledger(study_of(texts, labels, **options)), title="Test")


def read_texts(passages, lengths):
    texts = {item: (length, {}) for item, length in lengths.items()}
    for row in csv.DictReader(passages.read_text("utf-8").splitlines()):
        own = texts[row["item"]][1].setdefault(row["annotator"], [])
        own += [(int(row["start"]), int(row["end"]), row["label"])] if row["label"] else []
    labels = {one[2] for _, readers in texts.values() for own in readers.values() for one in own}
    return texts, sorted(labels)


def compared(report, expected):
    """Yield each expected figure that the report has too, beside the report's."""
    for key, value in expected.items():
        name, _, label = key.removesuffix("]").partition("[")
        if name in KEYS or name.startswith("f1"):
            yield key, (report["labels"][label] if label else report)[KEYS.get(name, name)], value


def drawn_texts(seed, *, overlap, count=10):
    """Texts of uneven lengths and numbers of readers, some of whom marked nothing."""
    draw, texts = random.Random(seed), []
    for _ in range(count):
        length, readers = draw.choice([5, 12, 12, 30]), {}
        for name in draw.sample("pqrs", draw.choice([1, 2, 2, 3, 4])):
            cuts = sorted(draw.sample(range(length + 1), draw.randint(1, 6)))
            own = [(*ends, draw.choice("AAAB")) for ends in pairwise(cuts)]
            # Some go by the reader before them, so that there is agreement too.
            own = [*readers.values()][-1] if readers and draw.random() < 0.4 else own
            own = [one for one in own if draw.random() < 0.7]
            if overlap:
                own += [(draw.randrange(3), draw.randint(3, length), draw.choice(LABELS))]
            readers[name] = own
        texts.append((length, readers))
    return texts


def measures(*, pooled):
    """Return the oracle for each figure, by its place in the report."""
    by_label = [oracle.only(label) for label in LABELS]
    found = {
        ("alpha",): lambda texts: oracle.alpha(texts, *(by_label if pooled else [str])),
        ("alpha_pooled",): lambda texts: oracle.alpha(texts, *by_label),
        ("alpha_any_label",): lambda texts: oracle.alpha(texts, bool),
    }
    for place, kept in [((), str), *((("labels", one), oracle.only(one)) for one in LABELS)]:
        found[*place, "f1_exact"] = partial(oracle.f1, new_label=kept, exact=True)
        found[*place, "f1_overlap"] = partial(oracle.f1, new_label=kept, exact=False)
        found.setdefault((*place, "alpha"), lambda texts, kept=kept: oracle.alpha(texts, kept))
    return found


def check(figure, measure, units):
    """Hold a figure against the oracle, and its interval against a jackknife by brute force."""
    value = measure([text for unit in units for text in unit])
    assert figure["value"] == pytest.approx(value)
    assert (figure["low"] is None) == bool(figure["reason"])
    if figure["low"] is not None:
        units = [unit for unit in units if any(len(readers) > 1 for _, readers in unit)]
        rests = ([t for other in units if other is not unit for t in other] for unit in units)
        assert figure["high"] == pytest.approx(jackknife(value, [*map(measure, rests)]).high)


@pytest.mark.parametrize("name", ["k1995a", "k1995b", "k1995d", "k2004", "k2019"])
def test_the_published_examples(name):
    folder = shared("reference", "passages")
    example = json.loads((folder / "expected.json").read_text())["examples"][name]
    texts, labels = read_texts(folder / f"{name}.csv", {name: example["length"]})
    report = report_of([*texts.values()], labels)
    assert report["pooled"] == ("u_alpha" not in example["computed"])
    for key, figure, value in compared(report, example["computed"]):
        assert figure["value"] == pytest.approx(value, abs=1e-6), key
        assert figure["low"] is None and figure["reason"]


@pytest.mark.parametrize("name", ["novel-people", "d2t-errors"])
def test_real_corpora_with_their_intervals(name):
    folder = shared("data", name)
    with (folder / "texts.csv").open(encoding="utf-8", newline="") as file:
        lengths = {row["item"]: len(row["text"]) for row in csv.DictReader(file)}
    texts, labels = read_texts(folder / "passages.csv", lengths)
    for part, expected in json.loads((folder / "expected.json").read_text()).items():
        own = [text for item, text in texts.items() if part == "all" or item.startswith(part)]
        for key, figure, wanted in compared(report_of(own, labels), expected):
            assert figure["value"] == pytest.approx(wanted["value"], abs=1e-6), key
            if figure["reason"]:
                assert "[" in key and (part != "all" or "[Other]" in key)
                continue
            low = max(wanted["low"], 0 if key.startswith("f1") else -1)
            assert (figure["low"], figure["high"]) == pytest.approx((low, wanted["high"]), abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_every_figure_and_interval_is_that_of_the_definitions(seed):
    texts = drawn_texts(seed, overlap=(pooled := seed % 2 == 1))
    report, oracles = report_of(texts), measures(pooled=pooled)
    assert report["pooled"] == pooled and report["alpha"]["low"] is not None
    assert report["warnings"] == ["With fewer than 20 texts, the intervals are likely too narrow."]
    for place, measure in oracles.items():
        figure = report
        for key in place:
            figure = figure[key]
        check(figure, measure, [[text] for text in texts])
    found = report["disagreement"].copy()
    del found["mostly"]
    assert found == pytest.approx(oracle.kinds_of_characters(texts))

    def among(names):
        return [[(n, {k: v for k, v in readers.items() if k in names})] for n, readers in texts]

    for pair in report["pairs"]:
        for key in ("alpha", "f1_exact", "f1_overlap"):
            check(pair[key], oracles[key,], among({pair["a"], pair["b"]}))
    for person in report["by_annotator"]:
        check(person["alpha_without"], oracles["alpha",], among({*"pqrs"} - {person["name"]}))


def test_documents_and_copies_are_left_out_whole():
    texts = drawn_texts(7, overlap=True, count=32)
    measure = measures(pooled=True)["alpha",]
    pairs = {item: item // 2 for item in range(32)}
    for options in ({"documents": pairs}, {"texts": pairs}):
        figure = study_of(texts, **options).alpha().as_dict()
        check(figure, measure, [texts[n : n + 2] for n in range(0, 32, 2)])
    few = report_of(texts, documents={item: item % 3 for item in range(32)})
    assert few["alpha"] == study_of(texts).alpha().as_dict() and "3 documents" in few["warnings"][0]


def test_a_text_of_half_the_weight_counts_half():
    texts = drawn_texts(2, overlap=False, count=40)
    doubled, study = study_of(texts + texts[:20]), study_of(texts)
    weight = np.where(np.arange(40) < 20, 1, 0.5)
    weighted = study.with_answers(replace(study.answers, weight=weight))
    assert weighted.f1(exact=False).value == pytest.approx(doubled.f1(exact=False).value)
    assert weighted.alpha().value == pytest.approx(doubled.alpha().value, abs=0.002)
    assert abs(weighted.alpha().value - study.alpha().value) > 0.004


def test_order_names_repeats_and_the_size_of_batches_change_nothing(monkeypatch):
    texts = drawn_texts(3, overlap=True, count=20)
    keys = ("alpha", "alpha_any_label", "f1_exact", "f1_overlap", "disagreement", "confusions")
    before = report_of(texts)
    turned = [
        (n, {k * 2: v[::-1] * 2 for k, v in [*each.items()][::-1]}) for n, each in texts[::-1]
    ]
    monkeypatch.setattr(overlaps, "BLOCK", 2)
    after = report_of(turned)
    for key in keys:
        assert after[key] == (before[key] if key == "confusions" else pytest.approx(before[key]))


def test_a_chain_of_overlaps_is_matched_one_to_one():
    bricks = [[(n + shift, n + shift + 10, "A") for n in range(0, 400, 10)] for shift in (0, 5)]
    assert study_of([(500, dict(zip("pq", bricks, strict=True)))]).f1(exact=False).value == 1
    one_and_many = [(500, {"p": bricks[0], "q": [(0, 400, "A")]})]
    assert study_of(one_and_many).f1(exact=False).value == pytest.approx(2 / 41)


@pytest.mark.parametrize(
    ("readers", "value", "reason"),
    [
        ({"p": [(0, 4, "A")]}, None, estimates.NO_PAIRS),
        ({"p": [], "q": []}, None, estimates.NOTHING_MARKED),
        ({"p": [(0, 9, "A")], "q": [(0, 9, "A")]}, None, estimates.ALL_MARKED),
        ({"p": [(0, 4, "A")], "q": [(0, 4, "A")]}, 1, estimates.NO_DISAGREEMENT),
    ],
)
def test_a_missing_figure_has_its_reason(readers, value, reason):
    report = report_of([(9, readers)] * 8)
    assert report["alpha"] == {"value": value, "low": None, "high": None, "reason": reason}
    assert report["verdict"]["status"] == "unknown"
    assert pack(report).summary and reason in as_text(report).replace("\n", " ")


def test_people_who_never_meet_get_a_verdict_but_their_labels_no_interval():
    texts = [(50 + n, {"p": [(0, 5 + n % 3, "A")], "q": [(20, 30, "A")]}) for n in range(30)]
    report = report_of(texts)
    assert report["verdict"]["status"] == "unreliable"
    assert report["labels"]["A"]["alpha"]["reason"] == estimates.FEW_SHARED


@pytest.mark.parametrize(
    ("other", "mostly", "words", "step"),
    [
        ([(0, 10, "B")], "label", "mostly on which label", "Tell “A” from “B”"),
        ([(0, 3, "A")], "where", "begins and ends", "Agree on where a passage begins"),
        ([], "where", "whether to mark", "Agree on what is worth marking"),
        ([(0, 5, "B")], "both", "both on where to mark and", ""),
    ],
)
def test_the_verdict_says_whether_people_differ_on_where_or_on_which(other, mostly, words, step):
    own = [(0, 10, "A")]
    report = report_of([(60 + n, {"p": own, "q": other if n % 3 else own}) for n in range(30)])
    assert report["disagreement"]["mostly"] == mostly and words in report["verdict"]["outlook"]
    assert report["advice"][0]["title"].startswith(step)


def test_two_labels_that_both_people_gave_the_same_words_are_no_confusion():
    both = [(0, 9, "A"), (0, 9, "B")]
    report = report_of([(20, {"p": both, "q": both}), (20, {"p": both, "q": [(2, 5, "C")]})])
    assert [tuple(one.values()) for one in report["confusions"]] == [("A", "C", 1), ("B", "C", 1)]
