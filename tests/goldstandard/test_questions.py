"""Deciding an item that has several questions."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.answers.gold import set_by_hand
from annotation.codebook import spec
from annotation.editor.versions import publish
from annotation.jobs.runner import catch_up
from goldstandard.bulk import steps
from goldstandard.decisions.outcomes import decide, undo
from goldstandard.queues import hints
from goldstandard.releases.freeze import create_release
from goldstandard.releases.gold_rows import gold_rows, release_rows
from tests.factories import CLIMATE, answer, signed_in
from tests.goldstandard.conftest import (
    NO,
    YES,
    call,
    independent_answers,
    make_climate_team,
    make_team,
    queued,
    states_of,
)


@pytest.fixture
def team(db):
    return make_climate_team()


def post(member, item, status=201, **body):
    return call(member, "post", "decisions/", {"item": item.pk} | body, status=status)


def revise_question(project, name, change):
    project.refresh_from_db()
    described = spec.to_spec(project.codebook)
    change(next(one for one in described["questions"] if one["name"] == name))
    publish(project, spec.from_spec(described), by=None)
    catch_up(project.jobs.filter(kind="gold_check"))


def test_lists_name_the_disputed_questions_and_give_one_alone_in_the_plain_shape(team):
    team.coded(0, YES, YES | {"tone": ["3"], "sources": 0, "note": "Odd."})
    team.coded(1, YES, YES | {"tone": ["5"], "frames": ["Morality"]})
    team.coded(2, NO, NO)
    by_key = {one["item"]["key"]: one for one in call(team.kim, "get", "disputes/")["results"]}
    assert {key: one["disputed"] for key, one in by_key.items()} == {
        "1": ["tone", "sources"],
        "2": ["frames", "tone"],
    }
    assert by_key["1"]["gold"] == {"relevant": ["Yes"], "frames": ["Economy"]}
    assert "Odd." in [one["answers"].get("note") for one in by_key["1"]["answers"]]

    assert queued(team.kim, "question=tone") == ["2", "1"]
    (alone,) = call(team.kim, "get", "disputes/?question=sources")["results"]
    plain = make_team(slug="plain")
    plain.answered(0, "Wealth", "Power")
    (shape,) = call(plain.kim, "get", "disputes/")["results"]
    assert (alone.keys(), alone["answers"][0].keys()) == (shape.keys(), shape["answers"][0].keys())
    assert [one["labels"] for one in alone["answers"]] == [0, 2]
    gold = call(team.kim, "get", "gold/?question=frames")["results"]
    assert [(one["state"], one["gold"]) for one in gold] == [("agreed", ["Economy"])]
    assert queued(team.kim, "question=relevant", queue="spot_check").count("3") == 1
    assert "closest" in call(team.kim, "get", "gold/?question=ton", status=400)["message"]


def test_one_call_is_one_decision_with_one_undo(team):
    item = team.coded(0, YES, NO | {"sources": 1})
    before, measured = states_of(item), independent_answers(team.project)
    sent = {"relevant": ["Yes"], "tone": ["4"], "sources": 0, "note": "Checked."}
    made = [post(team.kim, item, answers=sent, key="k") for _ in range(2)]
    assert made[0]["id"] == made[1]["id"]
    assert made[0]["gold"] == sent
    assert [one["answers"] for one in call(team.kim, "get", "decisions/")["results"]] == [sent]
    assert call(team.kim, "get", "decisions/?question=sources")["results"][0]["labels"] == 0
    assert call(team.kim, "get", "decisions/?question=frames")["results"] == []
    assert states_of(item)["frames"] == ("disputed", None)
    assert independent_answers(team.project) == measured
    call(team.kim, "post", f"decisions/{made[0]['id']}/undo/")
    assert states_of(item) == before


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"answers": {"tone": ["4"]}}, "only if relevant is Yes"),
        ({"answers": {"relevant": ["No"], "tone": ["4"]}}, "only if relevant is Yes"),
        ({"answers": {"sources": -1}}, "below the least"),
        ({"answers": {"sorces": 1}}, 'closest is "sources"'),
        ({"answers": {"tone": None}}, "at least one question"),
        ({"labels": ["Yes"]}, "several questions"),
        ({"answers": {"sources": 1}, "outcome": "example"}, "illustrates labels"),
    ],
)
def test_a_decision_that_cannot_stand_changes_nothing(team, body, cause):
    item = team.coded(0, YES, NO)
    before = states_of(item)
    assert cause in post(team.kim, item, 400, **body)["message"]
    assert (states_of(item), team.project.decisions.count()) == (before, 0)


@pytest.mark.parametrize("body", [{"answers": {"relevant": ["No"]}}, {"outcome": "exclude"}])
def test_gold_that_is_dropped_is_never_dropped_unseen_and_comes_back(team, body):
    item = team.coded(0, YES, YES | {"tone": ["3"], "frames": ["Morality"]})
    frames = team.project.codebook.question("frames")
    set_by_hand(team.project, [item.pk], {frames.id: frames.answer(["Conflict"])}, state="imported")
    first = decide(team.lee, item_id=item.pk, answers={"tone": ["5"]}, note="Loud.")
    before = states_of(item)
    assert 'lee got there first, and decided "tone"' in post(team.kim, item, 409, **body)["message"]
    made = post(team.kim, item, replaces=first.pk, **body)
    assert {"tone", "frames"}.isdisjoint(call(team.kim, "get", f"gold/{item.pk}/")["gold"] or ())
    call(team.lee, "post", f"decisions/{first.pk}/undo/", status=409)
    call(team.kim, "post", f"decisions/{made['id']}/undo/")
    assert states_of(item) == before
    shown = call(team.kim, "get", f"gold/{item.pk}/")["questions"]
    assert (shown["tone"]["decision"]["note"], shown["frames"]["state"]) == ("Loud.", "imported")


def test_two_curators_share_an_item_and_each_can_undo_their_own(team):
    item = team.coded(0, YES, YES | {"tone": ["3"], "sources": 5})
    tone = post(team.kim, item, answers={"tone": ["3"]}, replaces=0)
    sources = post(team.lee, item, answers={"sources": 5}, replaces=0)
    post(team.lee, item, 409, answers={"tone": ["2"], "sources": 2}, replaces=0)
    post(team.lee, item, 409, answers={"tone": ["2"]})
    call(team.kim, "post", f"decisions/{tone['id']}/undo/")
    assert (states_of(item)["tone"], states_of(item)["sources"][1]) == (("disputed", None), "5")
    body = {"item": item.pk, "labels": ["2"]}
    assert call(team.kim, "post", "decisions/?question=tone", body)["labels"] == ["2"]
    post(team.kim, item, 409, answers={"sources": 1}, replaces=0)
    newest = call(team.kim, "get", f"gold/{item.pk}/")["decision"]["id"]
    assert newest > sources["id"]
    post(team.kim, item, answers={"sources": 1}, replaces=newest)


def test_a_filter_cannot_be_undone_from_under_a_later_decision(team):
    item = team.coded(0, YES, NO)
    first = decide(team.kim, item_id=item.pk, answers={"relevant": ["Yes"]})
    second = decide(team.lee, item_id=item.pk, answers={"tone": ["2"]})
    call(team.kim, "post", f"decisions/{first.pk}/undo/", status=409)
    undo(team.lee, decision_id=second.pk)
    page = signed_in(team.kim).post(
        "/projects/study/gold/decisions/", {"undo": first.pk}, follow=True
    )
    assert "Undone. Item 1 is disputed in relevant." in page.text


def test_an_example_is_for_the_questions_that_were_named(team):
    item, project = team.coded(0, YES, YES | {"tone": ["3"]}), team.kim.project

    def examples():
        labels = [label for one in project.codebook.questions for label in one.labels]
        return [label.name for label in labels if label.node.examples]

    made = decide(team.kim, item_id=item.pk, outcome="example", answers={"tone": ["3"]})
    assert examples() == ["3"]
    undo(team.kim, decision_id=made.pk)
    assert (examples(), states_of(item)["tone"]) == ([], ("disputed", None))


def test_a_batch_is_for_one_question_and_takes_a_majority_of_numbers(db):
    team = make_climate_team(per_item=3)
    item = team.coded(0, YES, YES | {"tone": ["3"]}, YES | {"sources": 7})
    lone = team.coded(1, YES, NO, NO)
    decide(team.kim, item_id=lone.pk, answers={"relevant": ["Yes"]})
    assert "Name one" in call(team.kim, "post", "batches/", {}, status=400)["message"]
    call(team.kim, "post", "batches/", {"question": "sources", "method": "dawid_skene"}, status=400)
    numbers = call(team.kim, "post", "batches/", {"question": "sources"})
    tones = steps.propose(team.kim, question="tone", method="majority")
    assert (numbers["method"], numbers["question"], tones.ties) == ("majority", "sources", 1)
    route = f"batches/{numbers['id']}/"
    (proposal,) = call(team.kim, "get", f"{route}proposals/")["results"]
    assert (proposal["labels"], proposal["confidence"]) == (2, 0.66)
    call(team.kim, "post", f"{route}accept/", {"threshold": 0.6})
    steps.accept(team.lee, tones, threshold=0.6)
    origins = {one.cell: one.origin for one in next(gold_rows(team.project)).gold.values()}
    assert origins == {"Yes": "agreed", "Economy": "agreed", "1": "majority", "2": "majority"}
    call(team.kim, "post", f"{route}undo/")
    assert (states_of(item)["sources"], states_of(item)["tone"][1]) == (("disputed", None), "1")


def test_doubts_and_precedents_belong_to_their_question(team):
    first, second = team.coded(0, YES, YES), team.coded(1, YES, YES)
    disputed = team.coded(2, YES, YES | {"tone": ["3"]})
    tone, frames = map(team.project.codebook.question, ("tone", "frames"))
    hints.store_suspects(
        team.project, tone, [hints.Flag(first.pk, "model", 0.9, answer=tone.answer(["5"]))]
    )
    hints.store_suspects(team.project, frames, [hints.Flag(second.pk, "model", 0.5, answer=())])
    found = call(team.kim, "get", "suspects/")["results"]
    assert [(one["question"], one["labels"]) for one in found] == [("tone", ["5"]), ("frames", [])]
    assert queued(team.kim, "question=frames", queue="consistency") == ["2"]
    decide(team.kim, item_id=first.pk, answers={"sources": 2})
    decide(team.kim, item_id=second.pk, answers={"frames": ["Economy"]})
    assert queued(team.kim, queue="consistency") == ["1"]

    assert list(hints.wanting_precedents(team.project, frames)) == [second]
    hints.store_precedents(team.project, tone, [(disputed.pk, first.pk, 0.7)])
    hints.store_precedents(team.project, frames, [])
    route = f"gold/{disputed.pk}/?question="
    assert [one["gold"] for one in call(team.kim, "get", f"{route}tone")["precedents"]] == [["1"]]
    assert call(team.kim, "get", f"{route}frames")["precedents"] == []


def test_a_change_to_one_question_puts_only_its_gold_in_doubt(team):
    team.coded(0, YES, YES)
    team.coded(1, NO, NO)

    def doubts():
        found = call(team.kim, "get", "suspects/")["results"]
        return [(one["question"], one["reason"]) for one in found]

    revise_question(team.project, "frames", lambda one: one["labels"][1].update(retired=True))
    assert doubts() == [("frames", "retired")]
    revise_question(team.project, "relevant", lambda one: one.update(prompt="Is it on weather?"))
    assert doubts() == [("frames", "retired"), *[("relevant", "redefined")] * 2]
    dismiss = "suspects/dismiss/?question="
    for name, count in (("tone", 0), ("relevant", 2)):
        assert call(team.kim, "post", dismiss + name, {"reason": "redefined"})["dismissed"] == count


def test_feedback_and_objections_go_by_question(team):
    item = team.coded(0, YES, YES | {"tone": ["3"], "sources": 0, "note": "Mine."})
    decide(team.kim, item_id=item.pk, answers={"tone": ["1"], "note": "Ours."}, reason="slip")
    decide(team.kim, item_id=item.pk, answers={"sources": 2}, note="Two quotes.")
    assert call(team.ana, "get", "feedback/")["results"] == []
    (one,) = call(team.ben, "get", "feedback/")["results"]
    assert (one["answer"], one["gold"]) == (
        {"tone": ["3"], "sources": 0},
        {"tone": ["1"], "sources": 2},
    )
    assert one["questions"]["tone"]["reason"] == "slip"
    (alone,) = call(team.ben, "get", "feedback/?question=sources")["results"]
    assert (alone["answer"], alone["gold"], alone["note"]) == (0, 2, "Two quotes.")

    objection = {"item": item.pk, "note": "Nobody is quoted."}
    call(team.ben, "post", "feedback/objections/", objection, status=400)
    call(team.ben, "post", "feedback/objections/", objection | {"question": "frames"}, status=400)
    page = signed_in(team.ben).post(
        "/projects/study/feedback/", objection | {"question": "sources"}, follow=True
    )
    assert page.text.count("Waiting for a curator") == 1
    decide(team.kim, item_id=item.pk, answers={"tone": ["1"]})
    assert queued(team.lee, queue="consistency") == ["1"]
    decide(team.kim, item_id=item.pk, answers={"sources": 2})
    assert queued(team.lee, queue="consistency") == []


def test_releases_have_a_row_for_each_item_and_are_compared_by_question(team):
    first = team.coded(0, YES, YES | {"sources": 3})
    team.coded(1, NO, NO)
    old = create_release(team.kim, name="v1")
    frozen = list(release_rows(old, splits=True))
    assert frozen == list(gold_rows(team.project, splits=True))
    assert [len(row.gold) for row in frozen] == [3, 2]
    tone = team.project.codebook.question("tone")
    assert [list(row.gold) for row in release_rows(old, question=tone)] == [[tone.id]]

    decide(team.kim, item_id=first.pk, answers={"relevant": ["No"], "sources": 3})
    revise_question(team.project, "tone", lambda one: one.update(name="mood"))
    route = f"releases/{old.pk}/to/{create_release(team.kim, name='v2').pk}/"
    assert list(release_rows(old, splits=True)) == frozen
    whole = call(team.kim, "get", route)
    assert whole["counts"] == {"changed": 1, "removed": 0, "added": 0, "same": 1}
    assert whole["questions"]["sources"] == {"changed": 0, "removed": 0, "added": 1, "same": 1}
    assert call(team.kim, "get", f"{route}?question=tone") == {"counts": whole["questions"]["mood"]}
    changes = call(team.kim, "get", f"{route}changes/")["results"]
    assert {one["question"]: (one["kind"], one["before"], one["after"]) for one in changes} == {
        "relevant": ("changed", "Yes", "No"),
        "frames": ("removed", "Economy", ""),
        "mood": ("removed", "1", ""),
        "sources": ("added", "", "3"),
    }


@pytest.mark.only_on_sqlite
def test_no_page_takes_more_queries_for_more_items_or_questions(db):
    def count_queries(slug, size):
        more = [{"name": f"q{n}", "labels": ["A", "B"]} for n in range(size)]
        codebook = CLIMATE | {"questions": CLIMATE["questions"] + more}
        texts = ["The same text."] * 2 * size
        team = make_team(slug=slug, codebook=codebook, items=texts, per_item=3)
        releases = []
        for index, item in enumerate(team.items):
            for member, label in zip((team.ana, team.ben, team.cy), "AAB", strict=True):
                answer(member, item, **YES | {one["name"]: [label] for one in more})
            if index % 2:
                decide(team.kim, item_id=item.pk, answers={one["name"]: ["A"] for one in more})
            releases.append(create_release(team.kim, name=f"v{index}").pk)
        batch = steps.propose(team.kim, question="q0", method="majority").pk
        pages = [
            *("gold/", "gold/decisions/", "gold/bulk/", f"gold/bulk/{batch}/", "gold/releases/"),
            f"gold/releases/compare/?old={releases[0]}&new={releases[-1]}",
        ]
        calls = ("disputes/", "gold/", "decisions/", "batches/", f"gold/{team.items[0].pk}/")
        curator, annotator = signed_in(team.kim), signed_in(team.cy)
        api = f"/api/v1/projects/{slug}/"
        requests = [
            *((curator.get, f"/projects/{slug}/{page}", {}) for page in pages),
            *((curator.get, api + route, {}) for route in calls),
            (
                curator.post,
                f"{api}queue/",
                {"data": {"count": 10}, "content_type": "application/json"},
            ),
            (annotator.get, f"/projects/{slug}/feedback/", {}),
        ]
        counts = []
        for send, url, options in requests:
            # The first visit records what was seen.
            send(url, **options)
            with CaptureQueriesContext(connection) as queries:
                assert send(url, **options).status_code == 200, url
            counts.append(len(queries))
        return counts

    assert count_queries("small", 2) == count_queries("large", 4)
