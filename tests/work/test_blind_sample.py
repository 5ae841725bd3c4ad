import pytest

from annotation.items.adding import NewItem, add_items
from annotation.items.blind import redraw
from annotation.locking import locked
from annotation.work.serving import next_items
from tests.factories import make_member, make_project

pytestmark = pytest.mark.django_db


def blind_count(project):
    return project.items.filter(blind=True).count()


@pytest.mark.parametrize(("items", "share", "blind"), [(30, 0.2, 30), (100, 0.2, 50), (100, 0, 0)])
def test_a_project_has_fifty_blind_items_or_all_it_has(items, share, blind):
    assert blind_count(make_project(items=items, blind_share=share)) == blind


def test_a_project_that_grows_returns_to_its_share_but_served_items_keep_their_draw():
    project = make_project(items=20)
    served = next_items(make_member(project, "a"))[0]["item"]
    more = [NewItem(f"more{n}", f"More text {n}") for n in range(2000)]
    add_items(project, [*more, NewItem("twin", served["text"].upper())])

    kept = project.items.filter(chance=1, blind=True)
    assert set(kept.values_list("key", flat=True)) == {served["key"], "twin"}
    assert project.items.filter(chance=0.2).count() == 2019
    assert 300 < blind_count(project) < 510


def test_a_changed_share_touches_only_items_that_nobody_has_been_served():
    project = make_project(items=10)
    served = next_items(make_member(project, "a"))[0]["item"]["id"]
    with locked(project):
        project.blind_share = 0
        project.save(update_fields=["blind_share"])
        redraw(project)
    assert [item.pk for item in project.items.filter(blind=True)] == [served]


def test_sentences_are_served_in_their_documents_order():
    items = [NewItem(f"{d}{n}", f"Sentence {n} of {d}", document=d) for n in "123" for d in "ab"]
    hand = next_items(make_member(make_project(items=items), "a"), ahead=5)
    keys = "".join(served["item"]["key"] for served in hand)
    assert keys in ("a1a2a3b1b2b3", "b1b2b3a1a2a3")
