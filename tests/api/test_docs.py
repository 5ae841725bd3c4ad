import os
import re
import subprocess
import sys

from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema
from playwright.sync_api import expect

from annotation.accounts.tokens import issue_token
from annotation.web.urls import openapi
from tests.factories import answer, make_member, make_project
from tests.needs import ROOT
from tests.study import records

PAGE = (ROOT / "docs" / "api.md").read_text()


def test_the_schema_is_valid_and_made_without_warnings(capsys):
    GENERATOR_STATS.reset()
    validate_schema(SchemaGenerator().get_schema(public=True))
    assert not GENERATOR_STATS, capsys.readouterr().err


def test_every_call_is_described():
    paths = openapi()["paths"]
    calls = [(path, method) for path in paths for method in paths[path]]
    assert [(p, method) for p, method in calls if not paths[p][method].get("description")] == []


def test_the_calls_that_the_docs_name_exist():
    table = PAGE[PAGE.index("Below `projects") : PAGE.index("Beside those")]
    named = set(re.findall(r"`(\w+)/", table)) - {"projects"}
    assert named <= {path.split("/")[5] for path in openapi()["paths"] if path.count("/") > 5}


def test_the_docs_script_feeds_in_headlines_and_fetches_the_gold(live_server, tmp_path):
    project = make_project("news", codebook="headlines", items=0, per_item=1, blind_share=0)
    token = issue_token(make_member(project, "feed", "admin").user, name="daily")
    script = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
    env = os.environ | {"INTERCODER_URL": live_server.url, "INTERCODER_TOKEN": token}

    def day(row):
        (tmp_path / "day.csv").write_text(f"item,text,target,date\n{row}\n")
        command = [sys.executable, "-c", script, "news", "day.csv", "gold.csv"]
        return subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)

    assert day("h1,Acme is hacked,Acme,2024-03-04").returncode == 0
    project.refresh_from_db()
    answer(make_member(project, "ana"), project.items.get(), "Cyber Issues - Negative")
    for _ in range(2):
        assert day("h2,Acme hires,Acme,2024-03-05").returncode == 0
    (gold,) = records((tmp_path / "gold.csv").read_bytes())
    assert (gold["item"], gold["label"]) == ("h1", "Cyber Issues - Negative")
    assert project.stored_items.count() == 2
    assert "someday" in day("h3,Acme waits,Acme,someday").stderr


def test_a_call_can_be_tried_on_the_page_which_fetches_nothing_from_elsewhere(
    page_for, live_server
):
    member = make_member(make_project(), "ana")
    page, fetched = page_for(member), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto("/api/")
    call = page.locator(".opblock-post", has=page.locator('[data-path="/api/v1/account/tokens/"]'))
    call.locator(".opblock-summary-control").click()
    call.get_by_role("button", name="Try it out").click()
    expect(call.locator("textarea")).to_have_value(re.compile("name"))
    call.get_by_role("button", name="Execute").click()
    expect(call.locator(".live-responses-table")).to_contain_text("201")
    assert member.user.tokens.count() == 1
    assert all(url.startswith((live_server.url, "data:")) for url in fetched)
