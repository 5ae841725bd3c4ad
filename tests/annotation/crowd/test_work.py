import random
from collections import Counter

import pytest

from annotation.answers.saves import save_answer
from annotation.crowd.admission import admit
from annotation.crowd.crowds import change_crowd
from annotation.crowd.own_part import take_step
from annotation.crowd.pay_lists import make_pay_list, pay_list_text
from annotation.crowd.places import count_places, free_abandoned
from annotation.crowd.prolific import Arrival
from annotation.items.additions import NewItem
from annotation.models import Assignment, Project
from annotation.work.hands import next_items
from tests.annotation.crowd.people import (
    API,
    Person,
    add_training,
    let_time_pass,
    make_crowd,
    make_study,
)
from tests.annotation.crowd.stand_in import ids_of
from tests.factories import CLIMATE, api_client

pytestmark = pytest.mark.django_db


def test_the_code_comes_after_the_quota_and_ends_the_work():
    admin = make_study(codebook=CLIMATE)
    person = Person().join(make_crowd(admin), 1)
    answers = {"relevant": ["No"], "sources": 1}
    (item,) = person.work(most=1, answers=answers)
    assert person.step("finish").status_code == 409
    assert len(person.work(answers=answers)) == 1
    assert person.part()["code"] is None and "DONE1234" not in person.get("/my-part/").text

    ending = person.step("finish").json()
    assert ending["exit_address"] == "https://app.prolific.com/submissions/complete?cc=DONE1234"
    assert (ending["state"], ending["steps"]) == ("finished", [])
    assert "DONE1234" in person.post("/my-part/", {"step": "finish"}, follow=True).text
    assert person.call("answers", item=item, answers=answers).status_code == 400
    # The first to come is not taken for the project's only annotator, whose answers are gold.
    assert not admin.project.golds.exists()


def test_training_has_two_tries_and_then_a_code_of_its_own():
    admin = make_study(10)
    add_training(admin, gold=4)
    crowd = make_crowd(admin, places=2)
    learner, hopeless = Person().join(crowd, 1), Person().join(crowd, 2)
    for person, second in ((learner, "Glad"), (hopeless, "Sad")):
        tried = person.work("Sad")
        assert len(tried) == 2 and person.part()["code"] is None
        assert "one more try" in person.get("/my-part/").text
        assert person.step("retry").status_code == 200
        assert person.step("retry").status_code == 409
        assert not set(tried) & set(person.work(second))
    assert learner.step("finish").json()["code"] == "DONE1234"
    assert (hopeless.part()["code"], hopeless.part()["steps"]) == ("FAIL1234", [])
    assert "return your submission" in hopeless.get("/my-part/").text
    assert count_places(crowd)["places_taken"] == 1

    body = {"action": "let_in", "workers": [hopeless.worker.member_id]}
    api_client(admin).post(f"{API}/crowds/{crowd.pk}/workers/", body)
    assert len(hopeless.work()) == 4


def test_finding_no_work_has_its_own_code_at_the_door_and_inside():
    crowd = make_crowd(make_study(3, per_item=1))
    quick, last, slow = (Person().join(crowd, number) for number in (1, 2, 3))
    assert (len(quick.work()), len(last.work()), slow.work()) == (2, 1, [])
    assert last.step("finish").json()["code"] == "DONE1234"
    assert slow.step("finish").json()["code"] == "NONE1234"
    page = Person().open(crowd, 4)
    assert "no work left" in page.text and "NONE1234" in page.text
    assert crowd.workers.count() == 3


def test_a_dropouts_items_and_place_go_back_and_their_answers_stay():
    admin = make_study(4, per_item=1)
    crowd = make_crowd(admin, places=1, quota=3)
    gone = Person().join(crowd, 1)
    gone.work(most=1)
    gone.call("next", ahead=5)
    let_time_pass(20)
    assert "All places are taken" in Person().open(crowd, 2).text
    let_time_pass(11)
    successor = Person().join(crowd, 2)
    assert gone.work() == [] and gone.part()["state"] == "left"
    assert len(successor.work()) == 3
    assert gone.step("resume").json()["code"] == "NONE1234"
    assert admin.project.golds.count() == 4


def test_a_dropouts_late_answers_are_kept_and_finish_them_only_if_a_place_is_free():
    admin = make_study(3, per_item=1)
    crowd = make_crowd(admin, places=1, quota=1)
    late = Person().join(crowd, 1)
    item = late.call("next").json()["item"]["id"]
    let_time_pass(31)
    Person().join(crowd, 2)
    assert late.call("answers", item=item, labels=["Glad"]).status_code == 201
    assert (late.part()["state"], count_places(crowd)["places_taken"]) == ("left", 1)
    change_crowd(admin, crowd, places=2, is_open=False)
    assert late.step("resume").json()["state"] == "finished"
    assert late.step("finish").json()["code"] == "DONE1234"


def test_items_are_freed_at_once_for_whoever_stops_is_blocked_or_has_returned():
    admin = make_study(6, per_item=1)
    crowd, api = make_crowd(admin), api_client(admin)
    stops, blocked, returned = people = [Person().join(crowd, number) for number in (1, 2, 3)]
    for person in people:
        person.call("next", ahead=5)
    assert not admin.project.items.filter(vacancies__gt=0).exists()
    workers = f"{API}/crowds/{crowd.pk}/workers/"
    stops.step("stop")
    api.post(workers, {"action": "block", "workers": [blocked.worker.member_id]})
    pasted = f"{ids_of(3)['SESSION_ID']}\n{ids_of(99)['PROLIFIC_PID']}"
    assert api.post(workers, {"action": "release", "prolific_ids": pasted}).data == {"changed": 1}
    assert admin.project.items.filter(vacancies=1).count() == 6
    assert count_places(crowd)["places_taken"] == 0

    again = Person().join(crowd, 2)
    assert again.call("next").status_code == 404 and again.part()["code"] is None
    assert "Your part has ended" in again.get("/my-part/").text
    assert returned.step("resume").status_code == 409
    assert stops.step("resume").status_code == 200 and len(stops.work()) == 2
    api.post(workers, {"action": "let_in", "workers": [blocked.worker.member_id]})
    assert len(again.work()) == 2


def test_a_class_goes_on_when_its_quota_is_raised_and_does_not_grow_the_blind_sample():
    admin = make_study(blind_share=1)
    Project.objects.update(blind_coders=Project.EVERYONE)
    crowd = make_crowd(admin, "class", places=3)
    ana, *_ = [Person().join(crowd, name) for name in ("Ana", "Ben", "Cy")]
    assert set(admin.project.items.values_list("vacancies", flat=True)) == {2}
    ana.work()
    assert ana.step("finish").json()["exit_address"] is None
    change_crowd(admin, crowd, quota=3)
    assert ana.step("resume").status_code == 200 and len(ana.work()) == 1


def test_the_places_needed_allow_for_checks_and_for_different_people():
    admin = make_study(10, per_item=3)
    crowd = make_crowd(admin, quota=5)
    Person().join(crowd, 1).work(most=2)
    assert count_places(crowd)["places_needed"] == 6
    admin.project.check_every = 5
    assert count_places(crowd)["places_needed"] == 8
    change_crowd(admin, crowd, quota=1_000)
    assert count_places(crowd)["places_needed"] == 3


def test_what_is_kept_for_the_team_is_no_work_for_a_crowd():
    admin = make_study([NewItem(str(n), f"Sentence {n}.", document=f"d{n // 2}") for n in range(6)])
    project, crowd = admin.project, make_crowd(admin, quota=10)
    project.documents.get(name="d0").assignees.add(admin)
    project.principal = admin
    project.save(update_fields=["principal"])
    assert count_places(crowd)["answers_lacking"] == 4
    assert len(Person().join(crowd, 1).work()) == 4
    assert "no work left" in Person().open(crowd, 2).text


@pytest.mark.only_on_sqlite
def test_60_simulated_workers_of_whom_a_fifth_drop_out():
    """They come in waves. Half of the dropouts answer once."""
    admin = make_study(51)
    project, crowd = admin.project, make_crowd(admin, places=48)
    assert count_places(crowd)["places_needed"] == 51
    finishers = set()

    def come(wave):
        hands = []
        for number in wave:
            worker = admit(crowd, Arrival(*ids_of(number).values()), consent=crowd.consent)
            hands.append((number, worker.member, next_items(worker.member, ahead=5)))
        random.shuffle(hands)
        for number, member, hand in hands:
            for served in hand[: number % 2 if number % 5 == 0 else None]:
                save_answer(member, item_id=served["item"]["id"], labels=["Glad"])
            if number % 5:
                take_step(member.worker, "finish")
                finishers.add(ids_of(number)["SESSION_ID"])
        let_time_pass(31)
        free_abandoned(project)
        return count_places(crowd)

    come(range(24))
    come(range(24, 48))
    # Only the places of dropouts let the rest in.
    come(range(48, 58))
    places = come(range(58, 60))
    assert (places["states"]["finished"], places["states"]["left"]) == (48, 12)
    # The last to come cannot give both answers to one item.
    assert places["places_needed"] - 48 == places["answers_lacking"] <= 1
    change_crowd(admin, crowd, places=places["places_needed"])
    come(range(61, 61 + places["answers_lacking"]))
    answers = Assignment.objects.filter(status="answered").values_list("item", "member")
    assert len(set(answers)) == 102
    assert set(Counter(item for item, _ in answers).values()) == {2}
    assert set(pay_list_text(make_pay_list(admin, crowd, kind="approval")).split()) == finishers


def test_a_worker_can_skip_ten_items_and_one_more_for_each_answer():
    admin = make_study(items=20)
    person = Person().join(make_crowd(admin), 1)

    def skip():
        item = person.call("next").json()["item"]["id"]
        return item, person.call("skips", item=item)

    skipped = [skip() for _ in range(10)]
    assert {reply.status_code for _, reply in skipped} == {201}
    item, refused = skip()
    assert refused.status_code == 400 and "You have skipped 10 items" in refused.text
    assert person.call("skips", item=skipped[0][0]).status_code == 201
    assert person.work(most=1) == [item]
    assert [skip()[1].status_code for _ in range(2)] == [201, 400]
