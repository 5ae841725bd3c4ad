"""The first page: stages, the next step, and what waits for whom."""

import pytest
from django.db.models import F
from django.utils import timezone

from annotation.items.additions import NewItem, add_items
from annotation.jobs.due import want
from annotation.models import Link, Member
from annotation.rounds.meetings import begin_meeting
from annotation.rounds.pilots import end_pilot, plan_pilot, start_pilot
from goldstandard.decisions.outcomes import decide
from goldstandard.feedback.own_feedback import object_to
from tests.factories import CLIMATE, answer, api_client, make_member, make_project, signed_in

pytestmark = pytest.mark.django_db
API = "/api/v1/projects/study/"


def guide_of(member):
    """Return the API's guide, having checked that the page says the same and its links work."""
    found, client = api_client(member).get(f"{API}guide/").json(), signed_in(member)
    page = client.get("/projects/study/").context
    assert (page["next"].text, len(page["waiting"])) == (
        found["next"]["text"],
        len(found["waiting"]),
    )
    for url in {one["link"]["url"] for one in (found["next"], *found["waiting"])}:
        assert client.get(url).status_code in (200, 302)
    return found


def states(guide):
    return {stage["key"]: stage["state"] for stage in guide["stages"]}


def waiting(member):
    return {one["key"]: one["count"] for one in guide_of(member)["waiting"]}


@pytest.mark.only_on_sqlite
def test_the_next_step_leads_from_an_empty_project_to_the_report():
    project = make_project(codebook={"name": "Mail", "labels": ["Spam", "Ham"]}, items=0)
    boss = make_member(project, "boss", "admin")
    assert guide_of(boss)["next"]["key"] == "codebook"
    add_items(project, [NewItem("1", "Win a prize"), NewItem("2", "Lunch at one?")])
    assert guide_of(boss)["next"]["key"] == "team"
    ann, bob = make_member(project, "ann"), make_member(project, "bob")
    assert guide_of(ann)["next"]["link"]["title"] == "Start annotating"
    guide = guide_of(boss)
    assert (guide["next"]["key"], guide["outlook"]["state"]) == ("pilot", "no_work")

    first, second = project.items.order_by("id")
    for member, item, label in ((ann, first, "Spam"), (bob, first, "Ham"), (ann, second, "Ham")):
        answer(member, item, label)
    assert guide_of(boss)["next"]["key"] == "disputes"
    assert guide_of(ann)["next"]["key"] == "feedback"
    decide(boss, item_id=first.pk, labels=["Spam"])
    answer(bob, second, "Ham")
    guide = guide_of(boss)
    assert (guide["next"]["key"], guide["outlook"]["state"]) == ("report", "done")
    assert [key for key, state in states(guide).items() if state == "under_way"] == ["report"]
    assert api_client(boss).get(f"{API}exports/gold/").getvalue()
    assert states(guide_of(boss))["report"] == "done"


def test_each_role_is_shown_what_waits_for_it_and_no_more():
    project = make_project(items=3, blind_share=0)
    boss, kim = make_member(project, "boss", "admin"), make_member(project, "kim", "curator")
    ann, bob, eve = (make_member(project, name) for name in ("ann", "bob", "eve"))
    first, second, third = project.items.order_by("id")
    for item in (first, second):
        answer(ann, item, "Power")
        answer(bob, item, "Wealth")
    decide(kim, item_id=first.pk, labels=["Power"])
    object_to(bob, item_id=first.pk, note="It is about money.")
    answer(ann, third, "Power")
    api_client(ann).post(f"{API}my-flags/", {"item": third.pk, "comment": "Cut off"})
    api_client(boss).post(f"{API}training/items/", {"count": 1})
    Member.objects.filter(pk=eve.pk).update(training="failed")
    Member.objects.filter(pk__in=[ann.pk, bob.pk]).update(training="passed")
    api_client(boss).post(f"{API}members/", {"name": "Late", "role": "annotator"})
    Link.objects.update(expires_at=timezone.now())
    want(project, "report")
    project.jobs.filter(kind="report").update(failures=2, wanted=F("done") + 1)

    for_curators = {"flags": 1, "disputes": 1, "objections": 1}
    assert waiting(kim) == for_curators
    assert waiting(boss) == for_curators | {"jobs": 1, "trainees": 1, "invitations": 1}
    guide = guide_of(boss)
    assert guide["next"]["key"] == "jobs"
    assert [pace["name"] for pace in guide["paces"]] == ["ann", "bob", "eve"]
    assert guide_of(kim)["paces"] == []
    own = guide_of(ann)
    assert (own["waiting"], own["stages"], own["counts"], own["outlook"]) == ([], [], None, None)
    assert [(pace["name"], pace["answered"]) for pace in own["paces"]] == [("ann", 3)]
    assert "below the pass mark" in guide_of(eve)["next"]["text"]
    Member.objects.filter(pk=boss.pk).update(status="paused")
    guide = guide_of(boss)
    assert guide["stages"] == [] and "paused you" in guide["next"]["text"]


def test_a_new_question_waits_for_those_who_answered():
    project = make_project(codebook=CLIMATE, items=1)
    boss, ann, _ = (make_member(project, *who) for who in (("b", "admin"), ("ann",), ("bob",)))
    answer(ann, project.items.get(), relevant=["No"], sources=1)
    admin = api_client(boss)
    current = admin.get(f"{API}codebook/").json()
    current["codebook"]["questions"].append({"name": "local", "labels": ["Yes", "No"]})
    sent = {"codebook": current["codebook"], "based_on": current["number"]}
    assert admin.post(f"{API}codebook/", sent, format="json").status_code == 201
    assert waiting(ann) == {"codebook": 1, "follow_ups": 1}
    assert guide_of(boss)["outlook"]["answers_left"] == 2


@pytest.mark.only_on_sqlite
def test_a_pilot_leads_to_its_meeting_a_revision_and_the_next_pilot():
    project = make_project(items=80)
    boss, ann, bob = (make_member(project, *who) for who in (("b", "admin"), ("ann",), ("bob",)))
    round = start_pilot(plan_pilot(project, items=5), "First", by=boss)

    def step():
        return guide_of(boss)["next"]["link"]["title"]

    assert (waiting(ann), step()) == ({"pilot": 5}, "Open the pilot")
    for client, label in ((api_client(ann), "Power"), (api_client(bob), "Wealth")):
        for draw in round.draws.all():
            client.post(f"{API}answers/", {"item": draw.item_id, "labels": [label]})
    guide = guide_of(boss)
    assert "has its answers" in guide["next"]["text"] and states(guide)["coding"] == "to_do"
    assert "wait until the team agrees" in guide_of(ann)["next"]["text"]
    end_pilot(round, by=boss)
    assert step() == "Hold the meeting"
    begin_meeting(round, [ann, bob], by=boss)
    answer(ann, project.items.filter(draws=None).last(), "Power")
    advice = guide_of(boss)["next"]
    assert advice["link"]["title"] == "Revise the codebook"
    assert "In “First”, α was -0.80. To reach 0.80" in advice["text"]
    revised = api_client(boss).get(f"{API}codebook/").json()["codebook"] | {"guidelines": "New."}
    api_client(boss).post(f"{API}codebook/", {"codebook": revised}, format="json")
    assert step() == "Start another pilot"
    for item in project.items.filter(draws=None)[:50]:
        answer(ann, item, "Power")
    assert states(guide_of(boss))["pilot"] == "done"


def test_a_pilot_in_which_people_agree_leads_to_the_main_coding():
    project = make_project(items=80)
    boss, ann, bob = (make_member(project, *who) for who in (("b", "admin"), ("ann",), ("bob",)))
    round = start_pilot(plan_pilot(project, items=4), "First", by=boss)
    for client in map(api_client, (ann, bob)):
        for draw in round.draws.all():
            label = "Power" if draw.turn % 2 else "Wealth"
            client.post(f"{API}answers/", {"item": draw.item_id, "labels": [label]})
    end_pilot(round, by=boss)
    begin_meeting(round, [ann, bob], by=boss)
    guide = guide_of(boss)
    assert guide["next"]["text"].startswith("In “First”, α was 1.00. That is enough to go on")
    assert states(guide)["pilot"] == "done"
