import datetime
from itertools import product

import pytest
from django.http import QueryDict

from annotation.codebook.distance import disagreement_types
from annotation.items.additions import NewItem
from annotation.items.filters import ItemFilters, narrow
from tests.factories import answer, make_member, make_project

pytestmark = pytest.mark.django_db


def found(member, query):
    filters = ItemFilters(QueryDict(query), member)
    assert filters.is_valid(), filters.errors
    return sorted(narrow(member.project.items, filters).values_list("key", flat=True))


def test_search_dates_and_metadata():
    project = make_project(
        items=[
            NewItem("a", "Über 100% sicher", metadata={"2020": "Yes", "größe": 7}),
            NewItem("b", "Plain words here", target="Acme", date=datetime.date(2020, 5, 1)),
        ]
    )
    curator = make_member(project, "cur", "curator")
    for query in (
        "q=über",
        "q=100%25",
        "meta_key=2020&meta_value=yes",
        "meta_key=größe&meta_value=7",
    ):
        assert found(curator, query) == ["a"]
    for query in ("q=HERE acme", 'q="plain words"', "date_from=2020-05-01&date_to=2020-05-01"):
        assert found(curator, query) == ["b"]
    assert found(curator, 'q="words plain"') == []


def test_labels_pairs_and_all_nine_types():
    firsts = ["Analyst - Positive"]
    seconds = [
        f"{category} - {valence}"
        for category in ("Analyst", "Financials", "Taxes")
        for valence in ("Negative", "Neutral", "Positive")
    ]
    project = make_project(codebook="headlines", items=9)
    a, b = make_member(project, "a"), make_member(project, "b")
    curator = make_member(project, "cur", "curator")
    codebook = project.codebook.question()
    for item, names in zip(project.items.order_by("id"), product(firsts, seconds), strict=True):
        answer(a, item, names[0])
        answer(b, item, names[1])
        row, column = (codebook.position[codebook.find(name).id] for name in names)
        assert str(disagreement_types(codebook)[row, column]) == item.key
    assert [found(curator, f"type={type}") for type in range(1, 10)] == [[n] for n in "123456789"]
    assert found(curator, "label=Government") == ["7", "8", "9"]
    assert found(curator, "label=financials") == ["4", "5", "6"]
    assert found(curator, f"label=Financials&level=factor&annotator={b.pk}") == [*"123456"]
    assert found(curator, "pair=Taxes - Neutral&pair=Analyst - Positive") == ["8"]
    assert found(curator, "pair=Analyst - Positive&pair=Analyst - Positive") == ["3"]
    assert found(curator, f"annotator={a.pk}&annotator={curator.pk}") == []
    assert found(curator, "state=gold&version=1&round=0") == ["3"]


def test_a_filter_by_label_does_not_leak_an_item_that_may_still_be_given():
    project = make_project(items=2)
    a, b = make_member(project, "a"), make_member(project, "b")
    item = answer(a, project.items.get(key="1"), "Wealth")
    assert found(b, "label=Wealth") == []
    answer(b, item)
    assert found(b, "label=Wealth") == found(b, "label=(none)") == ["1"]


def test_an_unknown_label_names_the_closest():
    filters = ItemFilters(QueryDict("label=Welth"), make_member(make_project(), "a"))
    assert 'closest is "Wealth"' in filters.non_field_errors()[0]
