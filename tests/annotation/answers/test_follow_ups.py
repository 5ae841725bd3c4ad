"""Asking only what an item lacks: a question that was added, or that loaded answers left out."""

import pytest

from annotation.answers import exposure
from annotation.codebook.spec import from_spec, to_spec
from annotation.editor.versions import publish
from annotation.formats import Source
from annotation.models import Answer, Assignment, Member
from annotation.projects import project_settings
from annotation.team.loaded_names import absorb
from annotation.team.members import change_member, pseudonymise
from tests.annotation.work.gold import decide, suggest
from tests.factories import CLIMATE, answer, api_client, gold_of, make_member, make_project
from transfer.loading.loads import load_files

pytestmark = pytest.mark.django_db
API = "/api/v1/projects/study/"
YES = {"relevant": ["Yes"], "frames": ["Economy"], "tone": ["4"], "sources": 2}
NO = {"relevant": ["No"], "sources": 0}
GENRE = {"name": "genre", "labels": ["News", "Opinion"]}
URGENT = {"name": "urgent", "labels": ["Yes", "No"], "ask_if": {"relevant": ["Yes"]}}


def finished_study(*answers, **options):
    """Two annotators have given each item its one of these answers."""
    options = {"blind_share": 0} | options
    project = make_project(codebook=CLIMATE, items=len(answers), **options)
    team = [make_member(project, name) for name in ("ann", "bob")]
    items = list(project.items.order_by("rank"))
    for item, given in zip(items, answers, strict=True):
        for member in team:
            answer(member, item, **given)
    return project, items, *team


def add_questions(project, *questions, first=()):
    spec = to_spec(project.codebook)
    publish(
        project, from_spec(spec | {"questions": [*first, *spec["questions"], *questions]}), by=None
    )


def post(member, path, **body):
    return api_client(member).post(f"{API}{path}/", body)


def take(member):
    return post(member, "next").data


def send(member, item, **answers):
    return post(member, "answers", item=item.pk, answers=answers)


def counts(member):
    found = api_client(member).get(f"{API}my-progress/").data
    return found["answered"], found["left"]


def state(item):
    item.refresh_from_db()
    return item.state, item.vacancies


def test_an_added_question_goes_to_those_who_did_the_item_and_changes_nothing_else():
    project, (item, other), ann, bob = finished_study(YES | {"note": "Odd."}, NO)
    change_member(ann, by=None, quota=2)
    kept = ("id", "answered_at", "seconds", "version", "exposed", "assisted")
    before = [*Assignment.objects.order_by("id").values(*kept)], [*Answer.objects.values()]
    add_questions(project, URGENT)
    suggest(project, answers={"urgent": ["Yes"]})
    assert (state(item), state(other), gold_of(item, "tone")) == (("open", 0), ("agreed", 0), ["4"])
    assert take(make_member(project, "cat")) is None

    served = take(ann)
    assert (served["ask"], served["answers"]) == (["urgent"], YES | {"note": "Odd."})
    assert (served["suggestion"], counts(ann)) == (None, (2, 1))
    assert "needs an answer" in send(ann, item).data["message"]
    assert send(ann, item, urgent=["No"]).data["next"] is None
    assert send(bob, item, **take(bob)["answers"], urgent=["No"]).status_code == 201
    assert (state(item), gold_of(item, "urgent"), counts(ann)) == (("agreed", 0), ["No"], (2, 0))
    new = Answer.objects.filter(question=project.codebook.question("urgent").id)
    assert [(one.version, one.measured_id) for one in new] == [(2, new[0].value_id)] * 2
    old = Answer.objects.exclude(id__in=new)
    assert ([*Assignment.objects.order_by("id").values(*kept)], [*old.values()]) == before


def test_a_follow_up_is_revised_alone_or_with_the_rest_and_conditions_hold():
    project, (item,), ann, _ = finished_study(YES | {"note": "Odd."})
    add_questions(project, URGENT)
    assert "asked only if" in send(ann, item, relevant=["No"], urgent=["No"]).data["message"]
    for sent in ({"urgent": ["No"]}, {"urgent": ["Yes"]}, {"note": None}, {"relevant": ["No"]}):
        assert send(ann, item, **sent).status_code == 201
    assert "needs an answer" in send(ann, item, relevant=["Yes"]).data["message"]
    history = ann.assignments.get().revisions.order_by("id").values_list("answers", flat=True)
    assert [len(keys) for keys in history] == [5, 6, 6, 5, 2]
    assert ann.assignments.get().answers.exclude(value=None).count() == 2


@pytest.mark.parametrize("leaves", ["paused", "pseudonymised", "skips"])
def test_others_stand_in_and_are_asked_only_what_is_lacking(leaves):
    project, (item,), ann, bob = finished_study(YES)
    add_questions(project, URGENT)
    cat, dan = make_member(project, "cat"), make_member(project, "dan")
    assert take(cat) is None
    {
        "paused": lambda: change_member(bob, by=None, status="paused"),
        "pseudonymised": lambda: pseudonymise(bob, by=None),
        "skips": lambda: post(bob, "skips", item=item.pk),
    }[leaves]()
    served = take(cat)
    assert (served["ask"], served["answers"], take(dan)) == (["relevant", "urgent"], {}, None)
    assert "needs an answer" in send(cat, item, relevant=["Yes"]).data["message"]
    assert send(cat, item, relevant=["Yes"], urgent=["No"]).data["next"] is None
    send(ann, item, urgent=["No"])
    assert (state(item), item.doubted, counts(cat)) == (("agreed", 0), False, (1, 0))
    assert bob.assignments.get().answers.exclude(value=None).count() == len(YES)


def test_someone_who_comes_back_gets_their_follow_ups_so_a_team_of_two_finishes():
    project, (item,), ann, bob = finished_study(NO, blind_share=1)
    change_member(bob, by=None, status="paused")
    add_questions(project, GENRE)
    assert state(item) == ("open", 1)
    change_member(bob, by=None, status="active")
    assert (state(item), take(bob)["ask"]) == (("open", 0), ["genre"])
    assert project.items.filter(exposure.may_still_be_given(ann)).exists()
    exposure.reveal(ann, [item.pk])
    for member in (ann, bob):
        send(member, item, genre=["News"])
    assert state(item) == ("agreed", 0)
    assert [one.assignments.get().answers.exclude(measured=None).count() for one in (ann, bob)] == [
        2,
        3,
    ]


def test_a_new_filter_comes_with_the_questions_behind_it():
    project, (item,), ann, bob = finished_study(NO)
    add_questions(project, GENRE, URGENT | {"ask_if": {"genre": ["News"]}})
    assert take(ann)["ask"] == ["genre", "urgent"]
    for member in (ann, bob):
        assert send(member, item, genre=["Opinion"]).data["next"] is None
    assert state(item) == ("agreed", 0)


def test_an_answer_under_the_earlier_codebook_is_kept_and_followed_up():
    project = make_project(codebook={"labels": ["A", "B"]}, items=1, blind_share=0)
    ann, bob = (make_member(project, name) for name in ("ann", "bob"))
    item = take(ann)["item"]["id"]
    labels = to_spec(project.codebook)["labels"]
    publish(
        project, from_spec({"questions": [{"name": "label", "labels": labels}, GENRE]}), by=None
    )
    served = post(ann, "answers", item=item, labels=["A"], version=1).data["next"]
    assert (served["ask"], served["answers"]) == (["genre"], {"label": ["A"]})
    assert "ask" not in take(bob)


def test_a_question_with_gold_is_not_asked_or_suggested():
    project = make_project(codebook=CLIMATE, items=1, blind_share=0)
    ann = make_member(project, "ann")
    suggest(project, answers={"relevant": ["Yes"], "frames": ["Economy"]})
    decide(project, project.items, relevant=["Yes"], frames=["Conflict"], sources=1)
    served = take(ann)
    assert served["ask"] == ["relevant", "tone", "note"]
    assert [*served["suggestion"]["questions"]] == ["relevant"]


def test_loaded_answers_are_completed_by_others_or_by_the_member_who_gets_them():
    project = make_project(codebook=CLIMATE, items=0, blind_share=0)
    ann, bob, cat = (make_member(project, name) for name in ("ann", "bob", "cat"))
    sheet = "item,text,annotator,relevant,sources\n1,One,x,No,\n1,One,y,No,3\n2,Two,x,No,1\n"
    load_files(project, [Source("answers.csv", sheet.encode())], by=None)
    project.refresh_from_db()
    one, two = project.items.order_by("key")
    assert (state(one), one.ask, state(two), two.ask) == (("open", 1), [4], ("open", 1), None)
    absorb(project.members.get(name="x"), into=ann, by=None)
    assert (state(one), take(ann)["ask"], take(bob)["item"]["id"]) == (
        ("open", 0),
        ["sources"],
        two.pk,
    )
    assert send(ann, one, sources=3).data["next"] is take(cat) is None
    assert (state(one), Member.objects.get(pk=ann.pk).answered) == (("agreed", 0), 2)


def test_second_answers_are_asked_for_single_gold_beside_a_decision():
    project = make_project(codebook=CLIMATE, items=1, blind_share=0)
    item = answer(make_member(project, "ann"), project.items.get(), **YES)
    decide(project, [item], sources=1)
    bob = make_member(project, "bob")
    assert project_settings.ask_for_second_answers(project, by=None) == 1
    assert take(bob)["ask"] == ["relevant", "frames", "tone", "note"]
    send(bob, item, **{name: YES[name] for name in ("relevant", "frames", "tone")})
    assert state(item) == ("decided", 0)
    assert not project_settings.wanting_second_answers(project).exists()
