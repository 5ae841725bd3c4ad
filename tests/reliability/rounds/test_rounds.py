import pytest
from playwright.sync_api import expect

from annotation.answers.saves import save_answer
from annotation.codebook.spec import from_spec, to_spec
from annotation.editor.versions import publish
from annotation.items.additions import NewItem
from annotation.rounds.pilots import end_pilot
from annotation.rounds.recoding import code_again
from annotation.work.hands import next_items
from annotation.work.own_work import set_flag
from reliability.project.figures import project_report
from tests.annotation.rounds.teams import begin, drawn, make_team, run_pilot, slips, truth, work
from tests.annotation.work.screen import open_screen
from tests.browser import serious_violations
from tests.factories import CLIMATE, api_client, make_member, signed_in

pytestmark = pytest.mark.django_db
API, PAGES = "/api/v1/projects/study/rounds/", "/projects/study/rounds/"


def test_each_pilot_keeps_the_figures_of_the_codebook_that_it_tried():
    project, admin, ada, ben = make_team()
    end_pilot(run_pilot(project, ada, ben, items=30), by=None)
    before = project_report(project, {"round": 1})["alpha"]
    spec = to_spec(project.codebook)
    economy, health, sport = spec["labels"]
    economy["name"], sport["merged_into"] = "Money", health["id"]
    spec["labels"].append({"name": "Weather"})
    publish(project, from_spec(spec, project.codebook), by=None)
    begin(project, "Pilot 2")
    for member in (ada, ben):
        work(member, lambda item: [("Money", "Weather")[item["id"] % 2]], pilot_only=True)

    (compared,) = api_client(admin).get(f"{API}comparison/").data
    first, second = compared["rounds"]
    assert first["alpha"] == before == project_report(project, {"round": 1})["alpha"]
    assert (first["versions"], second["versions"], second["alpha"]["value"]) == ([1], [2], 1)
    assert [[*one["labels"]] for one in (first, second)] == [
        ["Money", "Health", "Sport"],
        ["Money", "Weather"],
    ]
    assert f"{before['value']:.2f}" in signed_in(admin).get(PAGES).text


@pytest.mark.also_on_postgresql
def test_a_pilot_of_several_questions_through_the_api():
    project, admin, ada, ben = make_team(30, codebook=CLIMATE)
    api, curator = api_client(admin), api_client(make_member(project, "lee", "curator"))
    assert api.post(f"{API}preview/", {"items": 4}).data["people"] == 2
    assert api.post(API, {"name": "P", "items": 4, "annotators": [999]}).status_code == 400
    assert api.post(API, {"name": "P", "items": 4}).data["left"] == 8
    assert api.post(API, {"name": "P", "items": 4}).status_code == 409
    ids = drawn(project.rounds.get())
    no = {"relevant": ["No"], "sources": 1}
    yes = {"relevant": ["Yes"], "frames": ["Economy"], "tone": ["2"], "sources": 1, "note": "Hm"}
    work(ada, lambda item: no | {"note": f"On {item['id']}"}, pilot_only=True)
    set_flag(ben, item_id=next_items(ben)[0]["item"]["id"], flagged=True, comment="Unclear")
    save_answer(ben, item_id=ids[1])
    work(ben, lambda item: yes if item["id"] == ids[2] else no, pilot_only=True)

    assert curator.post(f"{API}1/meeting/").status_code == 409
    assert api.post(f"{API}1/end/").data["is_open"] is False
    assert curator.get(f"{API}1/disagreements/").status_code == 409
    assert not ada.seen_texts.exists()
    assert curator.post(f"{API}1/meeting/", {"attendees": [ada.pk]}).status_code == 200
    assert (ada.seen_texts.count(), ben.seen_texts.count()) == (4, 0)
    disputed, *others = curator.get(f"{API}1/disagreements/").data["results"]
    assert [one["name"] for one in disputed["questions"] if one["differs"]] == ["relevant"]
    assert disputed["questions"][0]["answers"] == [
        {"value": ["No"], "names": ["ada"]},
        {"value": ["Yes"], "names": ["ben"]},
    ]
    assert {one["item"]["id"]: (one["notes"], one["skipped_by"]) for one in others} == {
        ids[0]: ([{"name": "ben", "note": "Unclear"}], []),
        ids[1]: ([], ["ben"]),
    }
    compared = api.get(f"{API}comparison/").data
    assert [one["question"] for one in compared] == ["relevant", "frames", "tone", "sources"]
    pages = signed_in(admin)
    assert pages.post(f"{PAGES}1/meeting/", follow=True).text.count("Hm") == 1
    assert pages.get(PAGES).status_code == pages.get(f"{PAGES}1/").status_code == 200


def test_the_meeting_of_a_round_of_coding_again_shows_only_finished_items():
    project, admin, ada, ben = make_team(2)
    for member in (ada, ben):
        work(member, lambda item: ["Sport"])
    code_again(project, label="Sport", name="Again", by=None)
    work(ada, lambda item: ["Sport"])
    (done,) = work(ben, lambda item: ["Health"], at_most=1)
    api = api_client(admin)
    assert api.post(f"{API}1/end/").status_code == 400
    assert api.post(f"{API}1/meeting/").data["left"] == 1
    assert [one["item"]["id"] for one in api.get(f"{API}1/disagreements/").data["results"]] == [
        done
    ]
    assert len(work(ben)) == 1
    assert project_report(project, {"round": 1})["paired_items"] == 2


def test_someone_who_annotates_cannot_read_others_answers_off_a_few_items():
    project, admin, ada, ben = make_team()
    begin(project)
    next_items(admin)
    work(ada, at_most=1)
    work(ben, at_most=1)
    (figures,) = api_client(admin).get(f"{API}comparison/").data[0]["rounds"]
    assert (figures["percent"]["value"], figures["labels"]) == (None, {})
    assert "hidden from you" in signed_in(admin).get(f"{PAGES}1/").text


@pytest.mark.django_db(transaction=True)
def test_a_pilot_from_its_start_to_its_meeting(page_for):
    items = [
        NewItem(
            str(n), f"The council spoke of <b>matter</b> {n} and its costs.", document=f"d{n // 9}"
        )
        for n in range(120)
    ]
    _, admin, ada, ben = make_team(items)
    page = page_for(admin)
    page.goto(f"{PAGES}new/")
    page.get_by_label("Number of items").fill("24")
    expect(page.locator("#outlook")).to_contain_text("With 24 items and 2 people")
    page.get_by_role("button", name="Start the pilot").click()
    expect(page.get_by_text("0 of 48 answers are in")).to_be_visible()

    work(ben, slips, pilot_only=True)
    work(ada, truth, at_most=23)
    screen = open_screen(page_for(ada))
    expect(screen.locator("#progress")).to_have_text("Pilot 1 · 23 of 24 done")
    screen.get_by_role("button", name="Skip").click()
    expect(screen.get_by_role("dialog")).to_contain_text("your last item of the pilot")
    screen.get_by_role("button", name="Go on to the study").click()
    expect(screen.locator("#save-state")).to_have_attribute("data-state", "saved")

    page.reload()
    page.get_by_role("link", name="Hold the meeting").click()
    page.get_by_role("button", name="End the pilot and begin the meeting").click()
    expect(page.locator("mark")).to_contain_text("<b>matter</b>")
    expect(page.locator(".given")).to_have_count(2)
    assert serious_violations(page) == []
    page.keyboard.press("ArrowRight")
    expect(page.locator("h1")).to_contain_text("2 of")
    page.wait_for_load_state()
    page.keyboard.press("PageUp")
    expect(page.locator("h1")).to_contain_text("1 of")
    assert ada.seen_texts.count() == ben.seen_texts.count() == 24
