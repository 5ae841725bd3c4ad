"""Training, hidden checks and repeats in a project with several questions."""

import pytest

from annotation.models import Answer
from annotation.onboarding import setup
from annotation.onboarding.probes import REPEAT_GAP
from tests.annotation.work.gold import decide
from tests.factories import CLIMATE, api_client, make_member, make_project, signed_in

pytestmark = pytest.mark.django_db
API = "/api/v1/projects/study/"
GOLD = {"relevant": ["Yes"], "frames": ["Economy"], "tone": ["4"], "sources": 2}


def start(items, gold, **settings):
    project = make_project(codebook=CLIMATE, items=items, blind_share=0)
    decide(project, project.items.order_by("id")[:gold], **GOLD, note="Never scored.")
    ann, boss = make_member(project, "ann"), make_member(project, "boss", "admin")
    make_member(project, "bob")
    setup.change_training(boss, **settings)
    return api_client(ann), ann, boss


def send(client, **answers):
    served = client.post(f"{API}next/").data
    return client.post(f"{API}answers/", {"item": served["item"]["id"], "answers": answers}).data


def result(boss):
    return api_client(boss).get(f"{API}training/results/").data["results"][0]


def test_training_is_scored_by_question_and_a_second_try_starts_clean():
    client, ann, boss = start(3, 2, pass_mark=70)
    setup.add_training_items(boss, count=2)
    feedback = send(client, **GOLD | {"tone": ["1"]}, note="Mine.")["feedback"]
    assert (feedback["gold"], feedback["right"]) == (GOLD | {"note": "Never scored."}, False)
    assert feedback["questions"] == dict.fromkeys(GOLD, True) | {"tone": False}
    feedback = send(client, relevant=["No"], sources=2)["feedback"]
    assert feedback["questions"] == {"relevant": False, "sources": True}
    assert feedback["round"] == {
        **{"state": "failed", "right": 0, "answered": 2, "total": 2, "pass_mark": 70},
        "score": {"right": 4, "answered": 6},
    }
    by_question = result(boss)["training"]["questions"]
    assert [tuple(one.values()) for one in by_question.values()] == [(1, 2), (1, 1), (0, 1), (2, 2)]
    page = signed_in(boss).get("/projects/study/team/training/").text
    assert "4 of 6" in page and ">sources</td>" in page

    setup.set_training_state(boss, ann, "due")
    assert not Answer.objects.exists()
    assert send(client, **GOLD)["feedback"]["right"]
    skip = {"item": client.post(f"{API}next/").data["item"]["id"]}
    feedback = client.post(f"{API}skips/", skip).data["feedback"]
    assert feedback["round"]["score"] == {"right": 4, "answered": 8}


def test_checks_and_repeats_are_scored_by_question():
    client, ann, boss = start(REPEAT_GAP + 20, 1, check_every=5, repeat_every=5)
    while not ann.assignments.filter(kind="repeat").exists():
        send(client, **GOLD | {"tone": ["1"]})
    send(client, **GOLD | {"tone": ["1"], "sources": 9})
    found = result(boss)
    for kind, wrong in (("checks", "tone"), ("repeats", "sources")):
        scores = {name: {"right": int(name != wrong), "answered": 1} for name in GOLD}
        assert found[kind] == {"right": 3, "answered": 4, "questions": scores}
