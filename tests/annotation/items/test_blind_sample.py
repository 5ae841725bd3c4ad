from itertools import groupby

import pytest

from annotation.db.locks import locked
from annotation.items.additions import NewItem, add_items
from annotation.items.blind import redraw
from annotation.jobs.runner import catch_up
from annotation.projects.project_settings import change_settings
from annotation.work.hands import next_items
from tests.factories import make_member, make_project
from tests.job_limits import lower_request_limit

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


def test_a_project_that_is_all_blind_for_its_size_keeps_its_reading_order():
    items = [NewItem(f"{d}{n}", f"Sentence {n} of {d}", document=d) for n in "123" for d in "ab"]
    hand = next_items(make_member(make_project(items=items), "a"), ahead=5)
    keys = "".join(served["item"]["key"] for served in hand)
    assert keys in ("a1a2a3b1b2b3", "b1b2b3a1a2a3")


def sentences(document, count):
    return [NewItem(f"{document}-{n}", f"{document}, {n}", document=document) for n in range(count)]


def turns(project, **which):
    return list(project.items.filter(**which).order_by("rank").values_list("document", "position"))


def assert_read_in_order(project):
    runs = [list(run) for _, run in groupby(turns(project, blind=False), lambda turn: turn[0])]
    assert len(runs) == project.documents.count()
    assert all(run == sorted(run) for run in runs)


def test_blind_sentences_are_spread_over_all_loads_and_mixed_in_with_the_rest():
    project = make_project(items=sentences("a", 600))
    add_items(project, sentences("b", 600))
    assert_read_in_order(project)
    early = list(project.items.filter(blind=True).order_by("rank")[:60])
    assert len({(item.document_id, item.position // 300) for item in early}) == 4
    assert 15 < sum(item.blind for item in project.items.order_by("rank")[:200]) < 70


def test_a_sentence_that_is_no_longer_blind_returns_to_its_place():
    project = make_project(items=sentences("a", 200) + sentences("b", 200), blind_share=1)
    change_settings(project, by=None, blind_share=0.2)
    assert_read_in_order(project)
    before = turns(project)
    redraw(project)
    assert turns(project) == before


def test_a_large_project_spreads_a_later_load_in_a_job(monkeypatch):
    lower_request_limit(monkeypatch, "redraw")
    project = make_project(items=sentences("a", 300))
    add_items(project, sentences("b", 300))
    catch_up(project.jobs.filter(kind="redraw"))
    assert len({document for document, _ in turns(project, blind=True)[:25]}) == 2
