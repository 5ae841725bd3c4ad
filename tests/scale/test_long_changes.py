"""Changes to a large project take the lock a batch at a time, and come to the same result."""

import pytest

from annotation.errors import ConflictError
from annotation.items import blind
from annotation.items.additions import NewItem, add_items
from annotation.jobs.runner import catch_up
from annotation.models import Job, Revision
from annotation.projects import project_settings
from annotation.projects.project_settings import change_settings
from annotation.rounds import recoding
from annotation.team import loaded_names
from annotation.work.hands import next_items
from tests.factories import answer, make_member, make_project
from tests.job_limits import lower_request_limit

pytestmark = pytest.mark.django_db


def test_a_large_project_is_redrawn_by_a_job_and_duplicates_stay_together(monkeypatch):
    lower_request_limit(monkeypatch, "settle", "redraw", to=10)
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


@pytest.fixture
def name_and_heir(monkeypatch):
    monkeypatch.setattr(loaded_names, "BATCH", 3)
    lower_request_limit(monkeypatch, "map_names", to=3)
    project = make_project(items=10)
    name, heir = make_member(project, "name"), make_member(project, "heir")
    next_items(heir)
    for item in project.items:
        answer(name, item, "Wealth")
    project.members.filter(pk=name.pk).update(user=None)
    assert not loaded_names.absorb(name, into=heir, by=None)
    return name, heir


def test_a_name_with_many_answers_is_moved_by_a_job(name_and_heir):
    name, heir = name_and_heir
    with pytest.raises(ConflictError, match="being moved"):
        loaded_names.absorb(name, into=heir, by=None)
    catch_up(Job.objects.filter(kind="map_names"))

    assert list(heir.project.members.values_list("name", "answered")) == [("heir", 10)]
    assert list(heir.assignments.values_list("status", flat=True)) == ["answered"] * 10
    assert Revision.objects.filter(member=heir).count() == 10


def test_a_name_stays_if_its_heir_answers_one_of_its_items_first(name_and_heir):
    name, heir = name_and_heir
    answer(heir, name.project.items.first(), "Power")
    catch_up(Job.objects.filter(kind="map_names"))

    name.refresh_from_db()
    assert (name.heir, name.answered) == (None, 10)
    assert "Stopped" in name.project.audit_entries.last().detail


def answered_alone():
    project = make_project(items=7, blind_share=0)
    ana = make_member(project, "ana")
    for item in project.items:
        answer(ana, item, "Wealth")
    return project


def test_many_items_are_sent_for_coding_again_by_a_job(monkeypatch):
    monkeypatch.setattr(recoding, "batch_size", lambda project: 3)
    lower_request_limit(monkeypatch, "code_again", to=3)
    project = answered_alone()
    assert recoding.code_again(project, label="Wealth", name="", by=None)[1] == 7
    with pytest.raises(ConflictError, match="still being sent"):
        recoding.code_again(project, label="Wealth", name="", by=None)
    catch_up(Job.objects.filter(kind="code_again"))

    assert list(project.items.values_list("round", "golds__value")) == [(1, None)] * 7
    assert not project.rounds.get().is_sending


def test_many_second_answers_are_asked_for_by_a_job(monkeypatch):
    monkeypatch.setattr(project_settings, "batch_size", lambda project: 3)
    project = answered_alone()
    make_member(project, "bo")
    assert project_settings.ask_for_second_answers(project, by=None) == 7
    assert not project.items.filter(state="open").exists()
    catch_up(Job.objects.filter(kind="second_answers"))
    assert project.items.filter(state="open").count() == 7
