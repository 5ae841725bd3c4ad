import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from annotation.jobs.runner import catch_up
from annotation.work.hands import next_items
from classifier.templatetags.model_figures import shown, verdict
from classifier.training.examples import read_gold
from goldstandard.decisions.outcomes import decide, undo
from tests.browser import serious_violations
from tests.classifier.corpus import (
    answer_blind,
    catch_up_models,
    give_gold,
    options_of,
    topic_items,
    topic_of,
    topic_project,
)
from tests.factories import api_client, make_member, make_project, signed_in

pytestmark = pytest.mark.django_db
PAGES, API = "/projects/study/models/", "/api/v1/projects/study/"
SECTIONS = ["", "predictions/", "prevalence/", "prevalence/?by=month", "texts/", "paper/"]


def finished(client, reply):
    assert reply.status_code == 202
    catch_up_models()
    return client.get(reply["Location"]).json()


def test_a_tiny_gap_keeps_the_sign_that_its_verdict_goes_by():
    assert shown(-0.002, "gap") == "−0.00"
    assert [shown(gap, "points") for gap in (0.0312, -0.2)] == ["+3.1", "−20.0"]


def test_a_wide_interval_around_no_gap_tells_nothing():
    assert "too few items to tell" in verdict({"value": -0.14, "low": -0.3, "high": 0.02})
    assert "level with" in verdict({"value": -0.01, "low": -0.04, "high": 0.02})


def test_pages_of_an_empty_project_open_for_curators_only():
    project, other = make_project(items=0), make_project("other")
    people = [(project, "cat", "curator"), (project, "ann", "annotator"), (other, "out", "admin")]
    clients = [signed_in(make_member(*person)) for person in people]
    for _ in ("before the worker", "after it"):
        for section in SECTIONS:
            assert [one.get(PAGES + section).status_code for one in clients] == [200, 403, 404]
        catch_up(project.jobs.all())
    assert clients[0].get(f"{PAGES}options/").status_code == 403
    assert clients[0].post(f"{PAGES}train/").status_code == 400


def test_predictions_are_hidden_from_someone_who_annotates_until_they_ask():
    project = topic_project(items=90, gold=0)
    catch_up_models()
    curator = make_member(project, "cat", "curator")
    next_items(curator)
    client = api_client(curator)
    assert client.get(f"{API}predictions/").json()["results"] == []
    assert (
        b"25 items that you may still be given"
        in signed_in(curator).get(f"{PAGES}predictions/").content
    )
    assert len(client.get(f"{API}predictions/", {"reveal": "true"}).json()["results"]) == 90
    assert next_items(curator) == []


def test_new_texts_are_predicted_by_a_worker():
    project = topic_project()
    client = api_client(make_member(project, "cat", "curator"))
    texts = {"texts": [{"text": "Rain, frost and wind tomorrow."}]}
    assert client.post(f"{API}models/predict/", texts).status_code == 400
    catch_up_models()
    task = finished(client, client.post(f"{API}models/predict/", texts))
    assert task["result"]["predictions"][0]["labels"] == ["Weather"]


def test_the_papers_tables_for_the_project_and_for_a_file():
    project = topic_project(items=90, gold=90)
    answer_blind(project)
    curator = make_member(project, "cat", "curator")
    client, address = api_client(curator), f"{API}models/paper/"
    result = finished(client, client.post(address, {"k": 5}))["result"]
    assert [row["rater"] for row in result["table3"]] == ["ann", "ben", "5-NN vote"]
    assert result["table3"][0]["macro_f1"] == 1
    assert b"5-NN vote" in signed_in(curator).get(f"{PAGES}paper/").content

    lines = "".join(f'"{item.text}",{topic_of(item)}s\n' for item in topic_items(60))

    def upload(**options):
        file = SimpleUploadedFile("mine.csv", f"text,label\n{lines}".encode())
        return finished(client, client.post(address, {"file": file, **options}, format="multipart"))

    assert '"Sports" is not a label' in upload()["error"]
    assert upload(own_labels=True)["result"]["table4"][0]["counts"]["Sports"] == 20


@pytest.mark.django_db(transaction=True)
def test_a_curator_reads_the_pages_and_corrects_a_prediction(page_for):
    project = topic_project()
    answer_blind(project)
    catch_up_models()
    page = page_for(make_member(project, "ada", "admin"))
    for section in [*SECTIONS, "options/", f"{options_of(project).active_id}/"]:
        page.goto(PAGES + section)
        if "prevalence" in section:
            catch_up_models()
            page.reload()
            expect(page.locator("#prevalence table")).to_be_visible()
        assert serious_violations(page) == []

    expect(page.locator(".curve circle")).to_have_count(len(options_of(project).active.curve))

    page.goto(f"{PAGES}predictions/?label=Sport")
    first, second = (page.locator("#predictions li").nth(n) for n in (0, 1))
    first.get_by_role("button", name="Confirm").dblclick()
    expect(first).to_contain_text("Gold: Sport")
    second.get_by_role("button", name="Change").click()
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    expect(second).to_contain_text("Gold: Money")
    assert project.items.filter(state="decided").count() == 2
    assert (
        sum(read_gold(project, project.codebook.question()).assisted)
        == project.decisions.count()
        == 2
    )

    # Meanwhile one item gets gold from a load, and another from a second curator.
    keys = [hint.split()[0] for hint in page.locator("#predictions p.hint").all_inner_texts()]
    loaded, decided = (project.items.get(key=key) for key in keys[2:4])
    give_gold(project, [loaded], lambda item: "Weather")
    decide(make_member(project, "cat", "curator"), item_id=decided.pk, labels=["Weather"])
    for place, item, shown_as in [(2, loaded, "Weather."), (3, decided, "Weather. cat decided")]:
        line = page.locator("#predictions li").nth(place)
        confirm = line.get_by_role("button", name="Confirm")
        press_after_reading(page, confirm)
        expect(line).to_contain_text(f"Not saved. This item changed meanwhile. Gold: {shown_as}")
        press_after_reading(page, confirm)
        expect(page.get_by_role("dialog")).to_contain_text(f"Gold: {shown_as}")
        assert not project.decisions.filter(item=item, author__name="ada").exists()
        press_after_reading(page, page.get_by_role("button", name="Make Sport gold"))
        expect(line).to_contain_text("Gold: Sport. ada decided it.")


def press_after_reading(page, button):
    """Another key comes first, so that this is no double press."""
    page.keyboard.press("Control")
    button.click()


def test_a_correction_sent_twice_is_one_decision_which_undo_takes_back():
    project = topic_project(items=3, gold=0)
    client, item = api_client(make_member(project, "cat", "curator")), project.items.first()
    sent = {"item": item.pk, "labels": ["Sport"], "gold_seen": None, "replaces": 0}
    first, second = (client.post(f"{API}predictions/corrections/", sent).json() for _ in "12")
    assert first == second
    undo(project.members.get(), decision_id=first["decision"])
    assert not project.golds.exclude(value=None).exists()
