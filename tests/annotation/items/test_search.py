"""Searching and filtering items, alike on both databases."""

import unicodedata
from urllib.parse import urlencode

import pytest

from annotation.items.additions import NewItem
from annotation.rounds.recoding import code_again
from annotation.work.hands import next_items
from tests.annotation.items.test_filters import found
from tests.factories import answer, api_client, make_member, make_project, signed_in

pytestmark = pytest.mark.django_db
TEXTS = [
    "RIL's shares rose in April",
    "A thrilling April",
    "We don’t know (yet)",
    "Don't panic: 50% off C++ books",
    "ÜBER den Wolken",
    unicodedata.normalize("NFD", "Grüße aus dem Café"),
    "Налоги растут, налог_один",
    "今天税收上升",
    "ΦΟΡΟΣ και\nνόμος",
    "किताब नई है",
]
SEARCHES = {
    "ril": [1],
    "*ril": [1, 2],
    "*ril*": [1, 2],
    "thrill": [],
    "thrill*": [2],
    "april RIL": [1],
    "don't": [3, 4],
    "DON’T": [3, 4],
    "“don't know”": [3],
    "(yet)": [3],
    "50% c++": [4],
    "über": [5],
    "ber": [],
    "grüße CAFÉ": [6],
    "caf": [],
    "налоги": [7],
    "алоги": [],
    "税收": [8],
    "φορος": [9],
    '"και νόμος"': [9],
    "किताब": [10],
    "ताब": [],
    "%": [4],
    "7": [7],
    **{odd: [] for odd in ("*", "\\", "[a-z]+", ".", '"', "\\y", "(?i)", "a|b", "$")},
}


def test_a_search_finds_whole_words_however_they_are_typed():
    curator = make_member(make_project(items=TEXTS), "cur", "curator")
    results = {q: sorted(map(int, found(curator, urlencode({"q": q})))) for q in SEARCHES}
    assert results == SEARCHES


def test_metadata_names_and_values_match_in_any_case():
    items = [
        NewItem("a", "One", metadata={"Région": "ÎLE-de-France", "Desk": "Editor’s"}),
        NewItem("b", "Two", metadata={"région": "Île", "desk": None}),
        NewItem("c", "Three", metadata={"DESK": "100%"}),
        NewItem("d", "Four"),
    ]
    curator = make_member(make_project(items=items), "cur", "curator")
    for query, keys in {
        "meta_key=RÉGION": "ab",
        "meta_key=région&meta_value=île-DE-france": "a",
        "meta_key=région&meta_value=île": "b",
        "meta_key=desk": "ac",
        "meta_key=desk&meta_value=editor's": "a",
        "meta_key=desk&meta_value=%25": "",
        "meta_key=des": "",
    }.items():
        assert found(curator, query) == list(keys), query


def test_items_sent_for_coding_again_are_found_by_the_answers_that_stand():
    project = make_project(items=3)
    ana, bo = make_member(project, "ana"), make_member(project, "bo")
    curator = make_member(project, "cur", "curator")
    for item, label in zip(
        project.items.order_by("id"), ["Wealth", "Wealth", "Power"], strict=True
    ):
        answer(ana, item, label)
        answer(bo, item, "Nature")
    code_again(project, label="Wealth", name="", by=None)
    assert found(curator, f"annotator={ana.pk}") == ["1", "2", "3"]
    assert found(curator, "label=Wealth") == found(curator, "pair=Wealth&pair=Nature") == ["1", "2"]
    assert len(next_items(ana, ahead=1)) == 2
    answer(ana, project.items.get(key="1"), "Power")
    assert found(curator, f"annotator={ana.pk}&label=Wealth") == ["2"]
    assert found(curator, f"annotator={ana.pk}&label=Wealth&round=0") == ["1", "2"]
    assert found(curator, f"annotator={ana.pk}&annotator={bo.pk}") == ["1", "2", "3"]


def test_hidden_items_are_counted_unless_the_count_would_tell_their_labels():
    project = make_project(items=8)
    ana, _ = make_member(project, "ana"), make_member(project, "bo")
    curator = make_member(project, "cur", "curator")
    project.members.update(annotates=True)
    for item in project.items.order_by("id"):
        answer(ana, item, "Wealth" if int(item.key) < 4 else "Power")
    pages, api = signed_in(curator), api_client(curator)
    page, call = "/projects/study/items/?", "/api/v1/projects/study/items/?"
    assert "The labels of 8 items on this page are hidden" in pages.get(page).text
    listed = pages.get(page + "label=Wealth").text
    assert ">3 more items are hidden" in listed
    assert "No item matches" not in listed
    assert api.get(call + "label=Wealth").json()["left_out"] == 3
    for label in ("Wealth", "Power"):
        assert "Up to 1 more item is hidden" in pages.get(f"{page}label={label}&q=1").text
        assert api.get(f"{call}label={label}&q=1").json()["left_out"] is None
