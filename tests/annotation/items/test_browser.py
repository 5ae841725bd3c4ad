import pytest

from annotation.web import stretches
from annotation.work.hands import next_items
from goldstandard.decisions.outcomes import decide
from tests.factories import answer, api_client, make_member, make_project, signed_in

pytestmark = pytest.mark.django_db
ITEMS = "/api/v1/projects/study/items/"


def test_labels_stay_hidden_until_asked_for_and_then_the_item_goes_to_others():
    project = make_project(items=1)
    a, _ = make_member(project, "a"), make_member(project, "b")
    curator = make_member(project, "cur", "curator")
    item = answer(a, project.items.get(), "Wealth")
    answer(a, item, "Power")
    assert next_items(curator)
    client, address = signed_in(curator), f"/projects/study/items/{item.pk}/"
    assert "Power" not in client.get(address).text
    (listed,) = api_client(curator).get(ITEMS).json()["results"]
    assert (listed["hidden"], listed["answers"]) == (True, [])
    assert next_items(curator)

    assert "Power" in client.post(address, follow=True).text
    history = api_client(curator).get(f"{ITEMS}{item.pk}/").json()["history"]
    assert [one["labels"] for one in history] == [["Wealth"], ["Power"]]
    assert next_items(curator) == []


def test_annotators_are_named_once_the_item_is_decided():
    project = make_project(items=1)
    ann, bob = make_member(project, "ann"), make_member(project, "bob")
    curator = make_member(project, "cur", "curator")
    item = answer(ann, project.items.get(), "Wealth")
    answer(bob, item, "Power")
    api, page = api_client(curator), f"/projects/study/items/{item.pk}/"

    def names(query=""):
        return {one["name"] for one in api.get(ITEMS + query).json()["results"][0]["answers"]}

    assert names() == {None}
    assert names(f"?annotator={bob.pk}") == {None, "bob"}
    assert "bob" not in api.get(f"{ITEMS}{item.pk}/").text + signed_in(curator).get(page).text
    decide(curator, item_id=item.pk, labels=["Power"])
    assert names() == {"ann", "bob"}
    assert "bob" in signed_in(curator).get(page).text


def test_browsing_spends_only_the_items_whose_labels_it_shows(django_assert_max_num_queries):
    project = make_project(items=30)
    a, admin = make_member(project, "a"), make_member(project, "boss", "admin")
    for item in project.items.order_by("id")[:20]:
        answer(a, item, "Wealth")
    client = signed_in(admin)
    with django_assert_max_num_queries(30):
        assert "30 in all" in client.get("/projects/study/items/").text
    assert admin.assignments.filter(status="seen").count() == 20


def test_a_search_that_runs_out_of_time_goes_on_where_it_stopped(monkeypatch):
    monkeypatch.setattr(stretches, "SEARCH_SECONDS", 0)
    monkeypatch.setattr(stretches, "FIRST_STRETCH", 7)
    make_project("other", items=5)
    client = api_client(make_member(make_project(items=30), "cur", "curator"))
    address, keys = f"{ITEMS}?q=*2*&limit=3", []
    while address:
        page = client.get(address).json()
        address, keys = page["next"], keys + [item["key"] for item in page["results"]]
    assert keys == [str(number) for number in range(1, 31) if "2" in str(number)]
    assert "label" in client.get(f"{ITEMS}?label=Nothing").json()["fields"]
