import numpy as np
import pytest

from annotation.jobs.runner import catch_up
from goldstandard.decisions.outcomes import decide
from goldstandard.releases import splits
from goldstandard.releases.freeze import create_release
from goldstandard.releases.gold_rows import gold_rows, release_rows
from tests.factories import api_client
from tests.goldstandard.conftest import call, revise
from tests.job_limits import lower_request_limit


def test_rows_say_how_each_item_came_to_be_gold(team):
    team.answered(0, "Wealth", "Wealth")
    item = team.answered(1, "Wealth", "Power")
    team.answered(2, "Wealth", "")
    decide(team.kim, item_id=item.pk, labels=[], reason="gap", note="Neither.")
    assert [(r.item, *r.gold[1][1:]) for r in gold_rows(team.project)] == [
        ("1", "Wealth", "agreed", "", ""),
        ("2", "(none)", "decided", "gap", "Neither."),
    ]
    release = create_release(team.kim, name="v1")
    assert list(release_rows(release, splits=True)) == list(gold_rows(team.project, splits=True))


@pytest.mark.parametrize("format", ["csv", "jsonl", "xlsx"])
def test_a_release_exports_the_same_bytes_whatever_happens_later(team, format):
    items = [team.answered(index, "Wealth", "Power") for index in range(4)]
    for item in items[:3]:
        decide(team.kim, item_id=item.pk, labels=["Wealth"], note="Pay.")
    create_release(team.kim, name="v1")

    def export():
        url = f"/api/v1/projects/study/exports/gold/?release=v1&splits=1&format={format}"
        return b"".join(api_client(team.kim).get(url).streaming_content)

    frozen = export()
    decide(team.kim, item_id=items[0].pk, labels=["Power"])
    decide(team.kim, item_id=items[3].pk, labels=["Power"])
    revise(team.project, lambda labels: labels["Wealth"].update(name="Riches"))
    team.project.members.filter(name="kim").update(name="Person 1")
    team.project.items.update(metadata={"source": "new"})
    items[1].delete()
    assert export() == frozen


@pytest.mark.parametrize("in_background", [False, True])
def test_two_releases_are_compared_without_counting_renames(team, in_background, monkeypatch):
    if in_background:
        lower_request_limit(monkeypatch, "release", "comparison")

    def finished(method, route, body=None):
        reply = call(team.kim, method, route, body)
        catch_up(team.project.jobs.filter(kind__in=["release", "comparison"]))
        return reply

    items = [team.answered(index, "Wealth", "Wealth") for index in range(3)]
    old = finished("post", "releases/", {"name": "v1"})["id"]
    call(team.kim, "post", "releases/", {"name": "V1"}, status=400)
    decide(team.kim, item_id=items[0].pk, labels=["Power"])
    decide(team.kim, item_id=items[1].pk, outcome="exclude")
    team.answered(3, "", "")
    revise(team.project, lambda labels: labels["Wealth"].update(name="Riches"))
    route = f"releases/{old}/to/{finished('post', 'releases/', {'name': 'v2'})['id']}/"
    assert (finished("get", route)["counts"] is None) == in_background
    assert finished("get", route)["counts"] == {"changed": 1, "removed": 1, "added": 1, "same": 1}
    changes = finished("get", f"{route}changes/")["results"]
    assert [(one["key"], one["before"], one["after"]) for one in changes] == [
        ("1", "Wealth", "Power"),
        ("2", "Wealth", ""),
        ("4", "", "(none)"),
    ]


def test_splits_keep_documents_and_duplicates_together():
    documents = np.repeat(np.arange(1, 101), 10)
    texts = np.random.default_rng(0).integers(2**52, size=1000)
    texts[5:300:10] = texts[505:800:10]
    sides = splits.assign_splits(documents, texts)
    for together in (documents, texts):
        assert len({*zip(together, sides, strict=True)}) == len({*together})
    assert np.allclose(np.bincount(sides) / 1000, [0.8, 0.1, 0.1], atol=0.02)


def test_a_phrase_in_every_document_does_not_empty_the_test_split():
    texts = np.random.default_rng(0).integers(2**52, size=200)
    texts[::10] = 7
    sides = splits.assign_splits(np.repeat(np.arange(1, 21), 10), texts)
    assert np.bincount(sides).tolist() == [164, 18, 18]
    assert {*sides[::10]} == {splits.TRAIN}


def test_three_documents_fill_three_splits():
    assert {*splits.assign_splits(np.repeat([1, 2, 3], 4), np.arange(12))} == {0, 1, 2}
