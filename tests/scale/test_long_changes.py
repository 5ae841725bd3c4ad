"""Changes to a large project take the lock a batch at a time, and come to the same result."""

import pytest

from annotation.items import blind
from annotation.items.adding import NewItem, add_items
from annotation.jobs.running import catch_up
from annotation.models import Job, Revision
from annotation.projects.configuring import change_settings
from annotation.team import mapping
from annotation.work import standing
from annotation.work.serving import next_items
from tests.factories import answer, make_member, make_project

pytestmark = pytest.mark.django_db


def test_a_large_project_is_redrawn_by_a_job_and_duplicates_stay_together(monkeypatch):
    monkeypatch.setattr(standing, "MAX_ITEMS_AT_ONCE", 10)
    monkeypatch.setattr(blind, "BATCH", 70)
    project = make_project(items=600)
    change_settings(project, by=None, blind_coders=3)
    catch_up(Job.objects.filter(kind="settle"))
    add_items(project, [NewItem(f"twin{item.key}", item.text) for item in project.items])
    change_settings(project, by=None, blind_share=0.6)
    served = next_items(make_member(project, "a"))[0]["item"]
    catch_up(Job.objects.filter(kind="redraw"))

    kept = project.items.filter(chance=0.2)
    assert [item.text for item in kept] == [served["text"]] * 2
    for item in project.items.exclude(chance=0.2):
        assert item.chance == 0.6
        assert item.blind == blind.is_blind(item.fingerprint, 0.6)
        assert item.vacancies == (3 if item.blind else 2)


def test_a_name_with_many_answers_is_moved_in_batches(monkeypatch):
    monkeypatch.setattr(mapping, "BATCH", 3)
    project = make_project(items=10)
    name, heir = make_member(project, "name"), make_member(project, "heir")
    next_items(heir)
    for item in project.items:
        answer(name, item, "Wealth")
    project.members.filter(pk=name.pk).update(user=None)
    mapping.absorb(name, into=heir, by=None)

    assert list(project.members.values_list("name", "answered")) == [("heir", 10)]
    assert list(heir.assignments.values_list("status", flat=True)) == ["answered"] * 10
    assert Revision.objects.filter(member=heir).count() == 10
