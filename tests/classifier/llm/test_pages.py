"""An admin connects a language model, tunes its prompt and validates it, in Chromium."""

from playwright.sync_api import expect

from annotation.jobs.runner import catch_up
from annotation.models import User
from tests.classifier.llm.stand_in import by_keyword, completion, error
from tests.classifier.llm.study import KEY, make_weather, predictions
from tests.factories import make_member


def test_from_an_address_to_the_sealed_part(server, settings, page_for):
    settings.LLM_URL = ""
    project = make_weather(30, coded=24)
    admin = make_member(project, "ada", "admin")
    User.objects.filter(pk=admin.user_id).update(is_superuser=True)
    page = page_for(admin)

    def click(name, role="button"):
        page.get_by_role(role, name=name, exact=True).first.click()

    def work():
        expect(page.get_by_role("button", name="Pause")).to_be_visible()
        catch_up(project.jobs.filter(kind="llm"))
        page.reload()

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
    page.goto("/projects/study/llm/")
    page.get_by_label("Name").fill("gpt")
    page.get_by_label("Model", exact=True).fill("small")
    click("Add")
    click("Estimate the run")
    expect(page.get_by_text(f"go to {server.url}")).to_be_visible()
    page.get_by_label("I agree").check()
    click("Start")
    click("Pause")
    click("Resume", "link")
    click("Resume")
    assert len(server.calls) == 1
    work()
    click("Errors", "link")
    expect(page.get_by_text("It is <i>bright</i>.").first).to_be_visible()

    server.respond = by_keyword
    click("Back to the prompt", "link")
    page.get_by_label("Instructions").fill("Look for the word rain.")
    click("Save as a new version")
    for part in ("The tuning part", "The sealed part"):
        page.get_by_role("combobox", name="Items").select_option(label=part)
        click("Estimate the run")
        click("Start")
        work()
    expect(page.get_by_text("1 version of this project's language models has")).to_be_visible()
    expect(page.get_by_role("link", name="Its scores on the sealed part")).to_be_visible()
    click("Compare with v2", "link")
    expect(page.get_by_role("cell", name="100%")).to_be_visible()
    assert len(predictions(project)) == 24
