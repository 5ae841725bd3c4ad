"""Paces, and the date that follows from them."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from annotation.guide import backlog, paces
from annotation.guide.forecast import CROWD, Backlog, OpenItem, likely_range, play_through
from annotation.guide.outlook import foresee
from annotation.guide.study import Study
from annotation.models import Member
from tests.factories import answer, make_member, make_project

NOW = datetime(2030, 3, 20, 18, tzinfo=UTC)
PAIRS = Backlog([OpenItem(2)] * 100)


@pytest.mark.parametrize(
    ("left", "rates", "quotas", "days", "unfilled"),
    [
        (PAIRS, {1: 10, 2: 10}, {}, 10, 0),
        # The team gives 101 answers a day, yet each item needs the slow one.
        (PAIRS, {1: 100, 2: 1}, {}, 100, 0),
        (PAIRS, {1: 100, 2: 5, 3: 5}, {}, 10, 0),
        (PAIRS, {1: 10}, {}, 10, 100),
        (PAIRS, {1: 10, 2: 10}, {2: 30}, 10, 70),
        (PAIRS, {CROWD: 50}, {}, 4, 0),
        (PAIRS._replace(principal=3), {1: 50, 2: 50, 3: 5}, {}, 20, 0),
        (PAIRS._replace(scale=7), {1: 10, 2: 10}, {}, 70, 0),
        (Backlog([OpenItem(1, kept_for=frozenset({2}))] * 10), {1: 10, 2: 1}, {}, 10, 0),
        (Backlog([], owed={1: 20, 2: 5}), {1: 10}, {}, 2, 5),
    ],
)
def test_the_queue_is_played_through(left, rates, quotas, days, unfilled):
    finish = play_through(left, rates, quotas)
    assert (finish.time, finish.unfilled) == (pytest.approx(days), unfilled)


@pytest.mark.parametrize("works_on", [0.9, 0.6, 0.3])
def test_the_range_mostly_holds_the_day_on_which_a_simulated_annotator_ends(works_on):
    chance, held = random.Random(7), []

    def day():
        return round(chance.lognormvariate(4, 0.6)) * (chance.random() < works_on)

    while len(held) < 300:
        if sum(map(bool, past := [day() for _ in range(14)])) < 2:
            continue
        left, days = 1_000, 0
        while left > 0:
            left, days = left - day(), days + 1
        fewest, most = likely_range(1_000 * len(past) / sum(past), past)
        held.append(fewest <= days <= most + 1)
    assert 0.75 < sum(held) / len(held) < 0.97


def outlook_after(ann_days, bob_days):
    """Have two people answer one of 30 items so many days ago each, and return the outlook."""
    project = make_project(items=30)
    boss = make_member(project, "boss", "admin")
    people = [make_member(project, "ann"), make_member(project, "bob")]
    for member, days in zip(people, (ann_days, bob_days), strict=True):
        for item, ago in zip(project.items.order_by("id"), days, strict=False):
            answer(member, item, "Power")
            given = NOW - timedelta(days=ago)
            member.assignments.filter(item=item).update(answered_at=given, seconds=30)
    study = Study(boss)
    study.now = NOW
    return foresee(study.backlog, study.paces, NOW), study


@pytest.mark.also_on_postgresql
def test_the_slower_of_two_sets_the_date(db, monkeypatch):
    monkeypatch.setattr(paces, "MAX_READ", 10)
    found, study = outlook_after([5.1] + [5, 4, 3, 2, 1] * 2, [5, 4, 3, 2, 1])
    assert [(one.per_day, one.seconds) for one in study.paces] == [(2, 30), (1, 30)]
    assert (found.answers_left, found.hours_of_work) == (44, pytest.approx(44 / 120))
    assert found.done_on == (NOW + timedelta(days=25)).date()
    assert found.text.endswith("will be done around 14 April.")


@pytest.mark.parametrize(
    ("ann", "bob", "state"),
    [
        ([4] * 9, [4] * 3, "too_early"),
        ([12, 11, 10], [12, 9], "stopped"),
        ([3, 2, 1], [], "short"),
        ([3, 2, 1], [12, 11], "short"),
        ([0.001] * 9, [0.001] * 9, "today"),
    ],
)
def test_there_is_a_date_only_where_the_work_supports_one(db, ann, bob, state):
    found, _ = outlook_after(ann, bob)
    assert (found.state, bool(found.done_on)) == (state, state == "today")


def test_bursts_widen_the_range_and_a_paused_person_is_not_counted_on(db):
    found, study = outlook_after([9] * 8 + [1] * 2, [9] * 2 + [1] * 8)
    assert (found.latest - found.earliest).days > 2 * (found.done_on - NOW.date()).days
    Member.objects.filter(name="bob").update(status="paused")
    del study.paces
    assert foresee(study.backlog, study.paces, NOW).state == "short"


@pytest.mark.parametrize("enough", [10, 100])
def test_a_large_backlog_is_estimated_from_a_sample(db, monkeypatch, enough):
    monkeypatch.setattr(backlog, "_PROBES", 40)
    monkeypatch.setattr(backlog, "_MIN_FOUND", enough)
    monkeypatch.setattr(backlog, "MAX_READ", 20)
    project = make_project(items=200, per_item=3, blind_share=0)
    make_member(project, "ann"), make_member(project, "bob")
    found = backlog.read_backlog(project)
    assert len(found.items) <= 20 and found.answers == 600
