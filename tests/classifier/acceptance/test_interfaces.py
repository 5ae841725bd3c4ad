"""Accepting and undoing by page, call and command."""

from dataclasses import replace
from io import StringIO

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from annotation.errors import InputError
from annotation.jobs.kinds import KINDS
from classifier.models import ModelOptions
from tests.classifier.acceptance.study import checked_project, is_sure
from tests.classifier.corpus import catch_up_models
from tests.factories import api_client, make_member

CALL = "/api/v1/projects/study/acceptance/"


def count_sure(project):
    return sum(map(is_sure, project.items.filter(blind=False)))


@pytest.mark.django_db
def test_the_calls_leave_large_work_to_a_worker_and_refuse_a_stale_choice(monkeypatch):
    monkeypatch.setitem(KINDS, "accept", replace(KINDS["accept"], request_limit=10))
    project, _ = checked_project()
    ModelOptions.objects.create(project=project, retrain=False)
    client = api_client(make_member(project, "cleo", "curator"))
    assert [cut["threshold"] for cut in client.get(f"{CALL}curve/").json()["cuts"]] == [0.9, 0.5]
    assert client.post(CALL, {}, format="json").status_code == 400
    assert client.post(CALL, {"max_error": 0.1}, format="json").status_code == 202
    catch_up_models()
    first = client.get(CALL).json()
    assert first["model_labelled"] == count_sure(project)
    item = client.get("/api/v1/projects/study/items/?state=model").json()["results"][0]
    assert (item["gold"], item["model_labelled"][0]["model"]) == (None, "LLM")

    assert client.post(CALL, {"threshold": 0.5}, format="json").status_code == 409
    client.post(CALL, {"threshold": 0.5, "replaces": first["acceptance"]["id"]}, format="json")
    catch_up_models()
    assert client.get(CALL).json()["model_labelled"] == project.items.filter(blind=False).count()
    assert client.delete(CALL).status_code == 202
    catch_up_models()
    assert client.get(CALL).json() == {"model_labelled": 0, "acceptance": None}
    assert client.delete(CALL).status_code == 400


@pytest.mark.django_db
def test_the_command_shows_the_curve_before_it_accepts():
    project, _ = checked_project()

    def run(*arguments):
        call_command("accept", "study", *arguments, stdout=(out := StringIO()), stderr=StringIO())
        return out.getvalue()

    assert len(run().splitlines()) == 3
    assert not project.items.filter(state="model").exists()
    with pytest.raises(InputError, match="from 0 to 1"):
        run("--max-error", "5")
    assert f"{count_sure(project)} items are now model-labelled" in run("--max-error", "0.1")
    with pytest.raises(InputError, match="--replace"):
        run("--model", "LLM", "--threshold", "0.5")
    assert f"{count_sure(project)} items went back" in run("--undo")


def test_a_curator_accepts_on_the_page_and_a_stale_page_changes_nothing(page_for):
    project, _ = checked_project()
    page, other = (page_for(make_member(project, name, "curator")) for name in ("cleo", "cy"))
    page.goto("/projects/study/models/accept/?percent=0.1")
    expect(page.get_by_text("No threshold can promise")).to_be_visible()
    page.get_by_role("link", name="0.900", exact=True).click()
    other.goto("/projects/study/models/accept/?percent=90")
    page.get_by_role("button", name=f"Accept {count_sure(project)} labels").click()
    expect(page.get_by_text(f"{count_sure(project)} items are now model-labelled.")).to_be_visible()
    other.get_by_role("button", name="Accept").click()
    expect(other.get_by_text("Nothing was changed")).to_be_visible()
    other.get_by_role("link", name="See them").click()
    expect(other.get_by_text("Model-labelled by LLM").first).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text(f"{count_sure(project)} items went back to people.")).to_be_visible()
