from dataclasses import replace

import pytest
from django.core.management import call_command
from django.db.models import F

from annotation.answers.reader import gold_of
from annotation.jobs.kinds import KINDS
from annotation.jobs.runner import catch_up
from annotation.models import Job, Project
from annotation.work.hands import next_items
from annotation.work.holds import release
from classifier.training.jobs import due_for_training
from reliability.project.figures import project_report
from tests.classifier.corpus import options_of, topic_project, train_one
from tests.factories import CLIMATE, answer, api_client, make_member, make_project, signed_in
from tests.study import exported

pytestmark = [pytest.mark.django_db, pytest.mark.only_on_sqlite]


def set_aside(admin, member, aside=True):
    path = f"/api/v1/projects/{admin.project.slug}/members/{member.pk}/"
    reply = api_client(admin).patch(path, {"set_aside": aside})
    catch_up(Job.objects.filter(kind="set_aside"))
    member.refresh_from_db()
    return reply


def standing(project):
    project = Project.objects.get(pk=project.pk)
    items = project.items.order_by("key").values_list("state", "vacancies", "answer_count")
    report = project_report(project)
    report = report["questions"]["relevant"] if "questions" in report else report
    names = ("alpha", "percent", "prevalence", "by_annotator")
    return list(items), {name: report[name] for name in names}, exported(project, "gold")


@pytest.mark.parametrize("by_job", [False, True])
def test_answers_set_aside_count_nowhere_and_come_back_whole(by_job, monkeypatch):
    if by_job:
        monkeypatch.setitem(KINDS, "set_aside", replace(KINDS["set_aside"], request_limit=0))
    project = make_project(codebook=CLIMATE if by_job else {"labels": ["Yes", "No"]}, items=6)
    admin = make_member(project, "ada", "admin")
    ana, ben, cheat = (make_member(project, name) for name in ("ana", "ben", "cheat"))

    def give(member, item, label):
        more = {"sources": 1} | ({"frames": [], "tone": ["1"]} if label == "Yes" else {})
        if by_job:
            answer(member, item, relevant=[label], **more)
        else:
            answer(member, item, label)
        release(member.project, member=member)

    items = list(project.items.order_by("key"))
    for number, item in enumerate(items[:5]):
        give(ana, item, "Yes" if number % 2 else "No")
        give(*((cheat, item, "No") if number < 3 else (ben, item, "Yes" if number % 2 else "No")))
    (held,) = next_items(cheat)
    before = standing(project)
    Job.objects.update(done=F("wanted"))

    assert set_aside(admin, cheat).data["set_aside"]
    states, figures, _ = standing(project)
    assert states == [*[("open", 1, 1)] * 3, *[("agreed", 0, 2)] * 2, ("open", 2, 0)]
    assert figures["percent"]["value"] == 1 > before[1]["percent"]["value"]
    assert gold_of(project, project.codebook.in_use[0]).count() == 2
    assert b"cheat" not in exported(project, "answers")
    report = project_report(project)
    assert report["set_aside"] == {"annotators": 1, "answers": 3}
    assert "1 annotator was set aside (3 answers)" in report["methods"]
    assert next_items(cheat) == []
    if project.codebook.is_plain:
        assert "was set aside" in signed_in(admin).get("/projects/study/reliability/").text
    following = {kind.name for kind in KINDS.values() if {"answers", "gold"} & {*kind.after}}
    assert following <= {job.kind for job in Job.objects.all() if job.is_behind}

    set_aside(admin, cheat, False)
    next_items(cheat)
    assert standing(project) == before and "set_aside" not in project_report(project)
    # An answer that was on its way is kept, and counts no more than the others.
    set_aside(admin, cheat)
    give(cheat, project.items.get(pk=held["item"]["id"]), "No")
    assert standing(project)[0] == states


def test_gold_that_rested_on_them_goes_and_later_loads_stay_aside(tmp_path):
    project = make_project(codebook={"labels": ["Yes", "No"]}, items=2, per_item=1, blind_share=0)
    admin, cheat = make_member(project, "ada", "admin"), make_member(project, "cheat")
    make_member(project, "ana")
    assert answer(cheat, project.items.get(key="1"), "No").state == "single"
    page = signed_in(admin).post(f"/projects/study/team/{cheat.pk}/set-aside/", follow=True)
    assert "The answers of cheat are set aside." in page.text and not project.golds.exists()

    (tmp_path / "more.csv").write_text("item,annotator,label\n2,cheat,Yes\n")
    call_command("load", "study", str(tmp_path / "more.csv"))
    assert not project.golds.exists()
    set_aside(admin, cheat, False)
    assert project.golds.count() == 2

    Project.objects.update(principal=cheat)
    assert "principal" in set_aside(admin, cheat).data["message"]


def test_a_model_that_learnt_from_them_gives_way_at_once():
    project = topic_project(items=40, gold=30, per_item=1, blind_share=0)
    admin, cheat = make_member(project, "ada", "admin"), make_member(project, "cheat")
    answer(cheat, project.items.filter(state="open").first(), "Sport")
    assert train_one(project).example_count == 31 and not due_for_training(project)
    set_aside(admin, cheat)
    assert due_for_training(project)
    assert train_one(project) == options_of(project).active and not due_for_training(project)
