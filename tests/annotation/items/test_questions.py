"""The item browser in a project with several questions."""

import pytest
from django.http import QueryDict

from annotation.items.filters import ItemFilters
from tests.annotation.items.test_filters import found
from tests.factories import CLIMATE, answer, api_client, make_member, make_project, signed_in

pytestmark = pytest.mark.django_db
YES = {"relevant": ["Yes"], "frames": ["Economy"], "tone": ["2"], "sources": 0.1}


@pytest.fixture
def curator():
    """Item 1 has a disputed tone and number, 2 is not relevant, 3 has one answer, and 4 none."""
    project = make_project(codebook=CLIMATE, items=4)
    ana, bo = make_member(project, "ana"), make_member(project, "bo")
    first, second, third, _ = project.items.order_by("id")
    answer(ana, first, **YES, note="<b>Odd</b>")
    answer(bo, first, **YES | {"tone": ["(cannot tell)"], "sources": 1.1})
    answer(ana, second, relevant=["No"], sources=0)
    answer(bo, second, relevant=["No"], sources=5)
    answer(ana, third, **YES)
    return make_member(project, "cy", "curator")


def test_states_labels_and_numbers_are_read_for_one_question(curator):
    expected = {
        "question=tone": "1234",
        "state=disputed": "12",
        "question=tone&state=disputed": "1",
        "question=tone&state=open": "34",
        "question=relevant&state=gold": "12",
        "label=Economy": "13",
        "label=(cannot tell)": "1",
        "question=tone&pair=2&pair=(cannot tell)": "1",
        "question=tone&paired=1": "1",
        "question=tone&paired=1&basis=unassisted": "",
        "number_from=0": "123",
        "number_from=0.1&number_below=1": "13",
        "apart=0": "12",
        "apart=1": "2",
    }
    assert {query: "".join(found(curator, query)) for query in expected} == expected


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("question=tones", 'closest is "tone"'),
        ("basis=blind", "Name the question"),
        ("label=Nothing", "Name the question"),
        ("question=sources&label=Yes", "takes no labels"),
        ("question=tone&apart=1", "takes no number"),
        ("apart=nan", "Enter a number"),
    ],
)
def test_a_filter_that_fits_no_question_is_refused(curator, query, message):
    errors = ItemFilters(QueryDict(query), curator).errors.values()
    assert message in " ".join(error for listed in errors for error in listed)


def test_pages_and_calls_show_every_question(curator):
    item = curator.project.items.get(key="1")
    shown = api_client(curator).get(f"/api/v1/projects/study/items/{item.pk}/").json()
    assert shown["gold"] == {"relevant": ["Yes"], "frames": ["Economy"]}
    assert [one["answers"]["sources"] for one in shown["history"]] == [0.1, 1.1]
    assert YES | {"note": "<b>Odd</b>"} in [one["answers"] for one in shown["answers"]]
    for address in ("", f"{item.pk}/"):
        page = signed_in(curator).get(f"/projects/study/items/{address}").text
        assert all(text in page for text in ("Economy", "1.1", "cannot tell", "&lt;b&gt;Odd"))
