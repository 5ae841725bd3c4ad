"""An admin connects a language model, tunes its prompt, validates it and uses its labels."""

import html
import re

import pytest
from playwright.sync_api import expect

from annotation.jobs.runner import catch_up
from annotation.models import User
from tests.classifier.llm.stand_in import completion, error
from tests.classifier.llm.study import KEY, llm, make_weather, predictions
from tests.factories import make_member, signed_in


def test_from_an_address_to_the_first_errors(server, settings, page_for):
    settings.LLM_URL = ""
    project = make_weather(["It rains.", "More rain.", "Yet more rain."], coded=3)
    admin = make_member(project, "ada", "admin")
    User.objects.filter(pk=admin.user_id).update(is_superuser=True)
    page = page_for(admin)

    def click(name, role="button"):
        page.get_by_role(role, name=name, exact=True).first.click()

    page.goto("/projects/study/llm/")
    click("add one", "link")
    page.get_by_label("Address").fill(server.url)
    page.get_by_label("Key").fill(KEY)
    click("Save")
    server.respond = lambda _: error(404, "No <b>such</b> model")
    page.get_by_label("Model").fill("small")
    click("Test")
    expect(page.get_by_text("No <b>such</b> model")).to_be_visible()

    server.respond = lambda call: completion({"reason": "It is <i>bright</i>.", "label": "Sun"})
    click("study", "link")
    page.get_by_label("Name").fill("gpt")
    page.get_by_label("Model", exact=True).fill("small")
    click("Add")
    click("Run the tuning part", "link")
    expect(page.get_by_text(f"go to {server.url}")).to_be_visible()
    page.get_by_label("I agree").check()
    click("Start")
    click("Pause")
    click("Resume", "link")
    click("Resume")
    assert len(server.calls) == 1
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    catch_up(project.jobs.filter(kind="llm"))
    page.reload()
    click("Read its errors", "link")
    expect(page.get_by_text("It is <i>bright</i>.").first).to_be_visible()


def link(page, title):
    return html.unescape(re.search(f'href="([^"]*)">{title}</a>', page.text)[1])


@pytest.mark.django_db
def test_each_step_leads_to_the_next_and_the_last_to_this_models_pages(server):
    project = make_weather(12, coded=9)
    pages = signed_in(make_member(project, "ada", "admin"))
    llm(on="tuning")
    first = project.prompts.get()
    changed = {"model": "small", "instructions": "Look for rain.", "nearest": 0}
    changed |= {"temperature": 0, "max_tokens": 1000}
    address = pages.post(f"/projects/study/llm/prompts/{first.pk}/", changed).url
    for title, labelled in (
        ("Run the tuning part", 3),
        ("Run the sealed part", 9),
        ("Repeat a sample", 9),
        ("Run all items", 12),
    ):
        page = pages.get(address)
        assert re.findall(r'small primary" href="[^"]*">([^<]*)', page.text) == [title]
        pages.post(link(page, title), {"agree": "on", "at_once": 32, "timeout": 60})
        catch_up(project.jobs.filter(kind="llm"))
        assert project.predictors.get(name="gpt", stored=True).prediction_count == labelled
    assert (len(predictions(project)), len(server.calls)) == (12, 3 + 12 + 2 * 6)

    page, model = pages.get(address), project.predictors.get(name="gpt", stored=True)
    assert "1 version of this project's language models has" in page.text
    assert ">100%</td>" in pages.get(link(page, "Compare with v2")).text
    verdict = pages.get(link(page, "Its scores on the sealed part"))
    assert link(verdict, "Its prompt and further runs") == address
    accepting = link(page, "Accept them")
    assert accepting == link(verdict, "Accept its sure labels")
    assert pages.get(accepting).context["model"] == model
    assert f"model={model.pk}" in link(page, "Estimate with it")
