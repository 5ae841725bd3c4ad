import pytest

from annotation.work.hands import next_items
from tests.annotation.work.gold import decide
from tests.factories import answer, gold_of, make_member, make_project

pytestmark = pytest.mark.django_db


def one_item(*names, **options):
    project = make_project(items=1, **options)
    return project, project.items.get(), *(make_member(project, name) for name in names)


def test_equal_answers_in_any_order_are_agreed_and_a_revision_makes_a_dispute():
    _, item, a, b = one_item("a", "b")
    assert answer(a, item, "Power", "Wealth").state == "open"
    assert answer(b, item, "wealth ", "POWER").state == "agreed"
    answer(b, item, "Power")
    assert (item.state, gold_of(item), item.severity) == ("disputed", None, pytest.approx(2 / 3))


def test_a_lone_annotator_makes_single_gold_and_a_blind_item_stays_open_to_a_second():
    project, item, a = one_item("a")
    assert (answer(a, item, "Power").state, item.vacancies) == ("single", 1)
    answer(make_member(project, "b"), item, "Wealth")
    assert (item.state, gold_of(item), item.doubted) == ("single", ["Power"], True)


def test_single_gold_closes_an_item_that_is_not_blind():
    _, item, a, b = one_item("a", "b", per_item=1, blind_share=0)
    assert answer(a, item).state == "single"
    assert next_items(b) == []


def test_a_blind_item_collects_two_answers_even_with_gold_and_a_later_one_only_flags_it():
    project, item, a, _ = one_item("a", "b")
    decide(project, [item], "Nature")
    answer(a, item, "Power")
    assert (item.state, item.doubted, item.vacancies) == ("decided", True, 1)


def test_the_last_place_is_kept_for_the_principal_annotator_whose_answer_is_gold():
    project, item, principal, b, c = one_item("principal", "b", "c")
    project.principal = principal
    project.save(update_fields=["principal"])
    answer(b, item, "Power")
    assert next_items(c) == []
    answer(principal, item, "Wealth")
    assert (item.state, gold_of(item)) == ("principal", ["Wealth"])
