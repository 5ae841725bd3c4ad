"""The coefficients against their definitions, a brute-force jackknife and two other libraries."""

import doctest
import itertools
from dataclasses import replace
from functools import partial
from inspect import getdoc, signature

import numpy as np
import pytest
from scipy.special import stdtrit

import intercoder
from annotation.codebook.distance import interval, masi, ratio
from reliability import stats
from reliability.report.from_file import file_report
from reliability.stats import Answers, intervals
from reliability.stats.sets import Members
from tests.needs import ROOT

SETS = [frozenset(s) for size in range(4) for s in itertools.combinations(range(3), size)]
TABLE = np.abs(np.subtract.outer(*[np.sqrt(np.arange(8))] * 2))
DISTANCES = {
    "nominal": stats.Nominal(),
    "ordinal": stats.Ordinal(),
    "interval": stats.Interval(range(8)),
    "ratio": stats.Ratio(range(8)),
    "table": stats.Table(TABLE),
    "masi": stats.Sets(SETS),
    "jaccard": stats.Sets(SETS, "jaccard"),
}
MEASURES = {
    **{f"alpha {name}": partial(stats.alpha, distance=d) for name, d in DISTANCES.items()},
    "pi": stats.multi_pi,
    "percent": stats.percent,
    "ac1": stats.gwet,
    "ac2": partial(stats.gwet, distance=DISTANCES["table"]),
}


def simulate(seed, *, raters=4, items=40, documents=0, missing=0.35, copies=False):
    random = np.random.default_rng(seed)
    item, rater = np.nonzero(random.random((items, raters)) > missing)
    truth = random.integers(8, size=items)[item]
    value = np.where(random.random(item.size) < 0.6, truth, random.integers(8, size=item.size))
    document = random.integers(-1, documents, size=items) if documents else None
    text = weight = None
    if copies:
        text = np.maximum(random.integers(-12, 5, size=items), -1)
        weight = np.where(text % 2 == 0, 0.25, 1)
    return Answers(item, rater, value, range(8), range(raters), document, text, weight)


def brute_force(value_of, answers, *, singles=False):
    unit = answers.units(answers.by_document)[answers.item]
    counted = np.unique(unit[answers.sizes[answers.item] > (0 if singles else 1)])
    left_out = [value_of(answers.where(unit != gone)) for gone in counted]
    return stats.jackknife(value_of(answers), left_out)


@pytest.mark.parametrize("documents", [0, 14])
@pytest.mark.parametrize("copies", [False, True])
@pytest.mark.parametrize("name", MEASURES)
def test_one_pass_jackknife_equals_leaving_each_unit_out(name, documents, copies):
    answers, measure = simulate(1, documents=documents, copies=copies), MEASURES[name]
    assert answers.by_document == bool(documents)
    expected = brute_force(lambda a: measure(a).value[0], answers, singles=name.startswith("ac"))
    assert measure(answers).figure() == pytest.approx(expected)


@pytest.mark.parametrize("documents", [0, 14])
@pytest.mark.parametrize("distance", ["nominal", "ordinal", "masi", "table"])
def test_pairs_equal_each_pair_measured_alone(distance, documents):
    # With documents, a text's unit depends on which of its copies the two raters answered.
    answers = simulate(
        2, items=70, documents=documents, copies=not documents and distance != "masi"
    )
    distance = DISTANCES[distance]
    [pairs] = stats.pair_tallies(answers)
    alphas = stats.alpha(pairs.tally, distance).figures()
    kappas = stats.cohen_kappa(pairs.tally, distance).figures()
    assert len(alphas) == 6
    for a, b, alpha, kappa in zip(pairs.a, pairs.b, alphas, kappas, strict=True):
        two = answers.where(np.isin(answers.rater, [a, b]))
        assert alpha == pytest.approx(stats.alpha(two, distance).figure())
        expected = brute_force(lambda part: stats.cohen_kappa(part, distance).value[0], two)
        assert kappa == pytest.approx(expected)


@pytest.mark.parametrize("documents", [0, 14])
@pytest.mark.parametrize("copies", [False, True])
def test_each_label_equals_its_yes_or_no_recoding(documents, copies):
    answers = simulate(3, documents=documents, copies=copies)
    members = Members([sorted(s) for s in SETS])
    found = stats.per_label(answers.tally, members, 4)
    measures = {"alpha": stats.alpha, "pi": stats.multi_pi, "ac1": stats.gwet}
    for label, (name, measure) in itertools.product(range(4), measures.items()):
        binary = answers.recode(np.array([label in s for s in SETS], int), "ny")
        assert found.figures[name][label] == pytest.approx(measure(binary).figure())
    assert found.averaged == 3
    expected = brute_force(lambda a: stats.per_label(a.tally, members, 4).macro_pi.value, answers)
    assert found.macro_pi == pytest.approx(expected)


@pytest.mark.parametrize("name", [*MEASURES, "kappa"])
def test_an_item_of_weight_two_counts_as_two_items(name):
    answers, measure = simulate(7, raters=2), MEASURES.get(name, stats.cohen_kappa)
    doubled = answers.where(np.r_[: len(answers), np.flatnonzero(answers.item < 15)])
    doubled.item[len(answers) :] += 40
    weighted = replace(answers, weight=1.0 + (np.arange(40) < 15))
    assert measure(weighted).value == pytest.approx(measure(doubled).value)


def test_copies_are_one_unit_whichever_documents_they_are_in():
    # Twelve documents of three, each ending in a stock line. The last repeats the first.
    texts = {(d, n): "stock" if n == 2 else (d % 11, n) for d in range(12) for n in range(3)}
    rows = [(item, rater, 0) for item in texts for rater in "ab"]
    answers = Answers.from_rows(rows, documents={item: item[0] for item in texts}, texts=texts)
    sizes = np.unique(answers.units(answers.by_document), return_counts=True)[1]
    assert sorted(sizes) == [2] * 10 + [4, 12]
    assert np.unique(answers.units(False)).size == 23


@pytest.mark.parametrize("name", MEASURES)
def test_row_order_and_the_names_of_items_and_raters_do_not_matter(name):
    answers, random = simulate(4), np.random.default_rng(0)
    renamed = replace(answers, item=random.permutation(40)[answers.item], rater=3 - answers.rater)
    shuffled = renamed.where(random.permutation(len(answers)))
    assert MEASURES[name](shuffled).figure() == MEASURES[name](answers).figure()


@pytest.mark.parametrize("name", ["alpha nominal", "pi", "percent", "ac1"])
def test_renaming_labels_does_not_matter(name):
    answers = simulate(5)
    renamed = answers.recode(np.random.default_rng(0).permutation(8), range(8))
    assert MEASURES[name](renamed).figure() == pytest.approx(MEASURES[name](answers).figure())


@pytest.mark.parametrize("name", MEASURES)
def test_undefined_figures_give_their_reason(name):
    def figure(matrix):
        return MEASURES[name](Answers.from_matrix(matrix, values=range(8))).figure()

    for nothing in ([], [[1, None], [None, 2]]):
        assert figure(nothing) == (None, None, None, intervals.NO_PAIRS, None)
    if name != "percent":
        assert figure([[2] * 9] * 2) == (None, None, None, intervals.NO_VARIATION, None)
    assert figure([[1, 2, 3] * 5] * 2) == (1, None, None, intervals.NO_DISAGREEMENT, None)
    assert figure([[1] * 20 + [2, 2, 3], [1] * 20 + [2, 3, 3]]).reason == intervals.FEW_VARIED


@pytest.mark.parametrize("raters", [3, 30])
@pytest.mark.parametrize("scale", ["nominal", "ordinal", "interval", "ratio"])
def test_alpha_equals_the_krippendorff_package(scale, raters):
    krippendorff = pytest.importorskip("krippendorff")
    answers = simulate(6, raters=raters)
    matrix = np.full((raters, 40), np.nan)
    matrix[answers.rater, answers.item] = answers.value
    expected = krippendorff.alpha(matrix, level_of_measurement=scale)
    found = stats.alpha(Answers.from_matrix(matrix), DISTANCES[scale])
    assert found.value[0] == pytest.approx(expected)


def test_complete_data_equals_nltk():
    from nltk.metrics.agreement import AnnotationTask

    answers = simulate(7, raters=2, missing=0)
    rows = list(zip(answers.rater, answers.item, answers.value, strict=True))
    task = AnnotationTask(rows)
    assert stats.multi_pi(answers).value[0] == pytest.approx(task.pi())
    assert stats.cohen_kappa(answers).value[0] == pytest.approx(task.kappa())
    task = AnnotationTask(
        [(rater, item, SETS[value]) for rater, item, value in rows],
        distance=lambda a, b: float(masi(len(a & b), len(a), len(b))),
    )
    assert stats.alpha(answers, DISTANCES["masi"]).value[0] == pytest.approx(task.alpha())


def test_a_difference_leaves_each_item_out_of_both():
    answers = simulate(8, missing=0)
    a, b = answers.where(answers.rater < 2), answers.where(answers.rater > 0)

    def gap(gone):
        first, second = (stats.alpha(part.where(part.item != gone)).value[0] for part in (a, b))
        return first - second

    expected = stats.jackknife(gap(-1), [gap(item) for item in range(40)], fisher=False)
    assert stats.difference(stats.alpha, a, b) == pytest.approx(expected)


@pytest.mark.parametrize("kind", ["masi", "jaccard"])
def test_thousands_of_sets_give_the_same_sums_as_comparing_every_two(kind):
    random = np.random.default_rng(9)
    sizes = np.minimum(random.geometric(0.35, 1500) - 1, 14)
    sets = list({frozenset(random.choice(70, size, replace=False).tolist()) for size in sizes})
    distance, value = stats.Sets(sets, kind), np.arange(len(sets))
    group, weight = value // 700, random.random(value.size)
    table = distance.between(value[:, None], value) * (group[:, None] == group)
    assert distance.pull(group, value, weight) == pytest.approx(table @ weight)


@pytest.mark.parametrize("units", [1_000, 1_002, 50_000])
def test_an_interval_of_many_units_uses_students_t(units):
    figure = stats.jackknife(0, np.resize([-1.0, 1.0], units), fisher=False)
    assert figure.high / figure.se == pytest.approx(stdtrit(units - 1, 0.975), abs=1e-10)


def test_the_examples_in_the_docs_run():
    page = doctest.testfile(str(ROOT / "docs" / "statistics.md"), False, encoding="utf-8")
    assert page.attempted
    assert not page.failed + doctest.testmod(stats).failed


NOTEBOOK_NAMES = {name: getattr(stats, name) for name in stats.__all__}
NOTEBOOK_NAMES |= {"file_report": file_report, "agreement": intercoder.agreement}


@pytest.mark.parametrize("name", NOTEBOOK_NAMES)
def test_all_that_a_notebook_imports_has_parameters_a_reference_and_an_example_that_runs(name):
    thing = NOTEBOOK_NAMES[name]
    headings = ["References", "Examples"] + ["Parameters"] * bool(signature(thing).parameters)
    assert [title for title in headings if f"{title}\n---" not in getdoc(thing)] == []
    assert [word for word in signature(thing).parameters if word not in getdoc(thing)] == []
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(thing):
        runner.run(example)
    assert runner.tries
    assert not runner.failures


@pytest.mark.parametrize("documents", [0, 12, 70])
@pytest.mark.parametrize("scale", ["ordinal", "ratio"])
def test_a_thousand_numbers_give_the_same_jackknife_as_leaving_each_unit_out(scale, documents):
    random, items = np.random.default_rng(4), 420 if documents else 150
    noise = random.normal(1, 0.2, (3 if documents else 7, items))
    matrix = abs(random.lognormal(3, 2, items) * noise).round(2) * (noise > 0.6)
    answers = Answers.from_matrix(np.where(random.random(noise.shape) < 0.1, np.nan, matrix))
    answers = replace(answers, document=np.arange(items) % documents if documents else None)
    distance = stats.Ordinal() if scale == "ordinal" else stats.Ratio(answers.values)
    numbers = np.array(answers.values)
    assert numbers.size > 700

    def by_definition(part):
        part = part.where(part.sizes[part.item] > 1)
        totals = np.bincount(part.value, minlength=numbers.size)
        ranks = totals.cumsum() - totals / 2
        a, b = np.nonzero(part.item[:, None] == part.item)
        table = interval(ranks[:, None], ranks) if scale == "ordinal" else ratios
        seen = table[part.value[a], part.value[b]] @ (1 / (part.sizes[part.item[a]] - 1))
        return 1 - (len(part) - 1) * seen / (totals @ table @ totals)

    ratios = ratio(numbers[:, None], numbers)
    expected = brute_force(by_definition, answers)
    assert stats.alpha(answers, distance).figure()[:3] == pytest.approx(expected[:3], abs=1e-9)
