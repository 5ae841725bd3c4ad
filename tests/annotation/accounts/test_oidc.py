import re
import subprocess
import sys
from types import SimpleNamespace

import pytest
import requests
from playwright.sync_api import expect

from tests.annotation.accounts.provider import CLIENT_ID, CLIENT_SECRET, running_provider
from tests.browser import Window
from tests.installation import Installation

PASSWORD, LINK = "correct horse battery", r"/link/\w+/"
# Each belongs to one test.
NEW_ACCOUNTS = ("lee", "max", "ana", "sam")
SET_UP = f"""
from django.core.management import call_command
call_command("create_project", "study", "--codebook", "values")
call_command("add_member", "study", "kim", "--role", "admin", "--token")
for name in {NEW_ACCOUNTS}:
    call_command("add_member", "study", name, "--role", "curator")
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """An installation that was made without OpenID Connect, and then has it switched on."""
    installation = Installation(tmp_path_factory.mktemp("oidc"), NO_PROXY="localhost,127.0.0.1")
    made = installation.migrated().run("shell", "--no-imports", "-c", SET_UP)
    links = dict(
        zip(NEW_ACCOUNTS, re.findall(LINK, made.stderr)[-len(NEW_ACCOUNTS) :], strict=True)
    )
    with running_provider() as provider:
        installation.env |= {
            "INTERCODER_OIDC_URL": provider.url,
            "INTERCODER_OIDC_NAME": "Campus",
            "INTERCODER_OIDC_CLIENT_ID": CLIENT_ID,
            "INTERCODER_OIDC_CLIENT_SECRET": CLIENT_SECRET,
        }
        url = installation.serve().url
        api = requests.Session()
        api.trust_env, api.headers["Authorization"] = False, f"Token {made.stdout.split()[-1]}"
        yield SimpleNamespace(links=links, url=url, provider=provider, api=api)
        installation.stop()


@pytest.fixture(scope="module")
def visitor(site, chromium):
    window = Window(chromium, base_url=site.url)
    yield window
    window.page.context.close()


@pytest.fixture
def arrive(site, visitor):
    """Opens a path with no cookies, and goes through the provider as the person described."""
    page = visitor.page

    def go(path, **claims):
        site.provider.claims = claims
        page.context.clear_cookies()
        page.goto(path)
        page.get_by_role("button", name="Continue with Campus").click()
        return page

    yield go
    assert visitor.take_errors() == []


def link_in(text):
    return re.search(LINK, text)[0]


def expect_signed_in(page, name):
    expect(page.locator(".account-menu summary")).to_have_text(name)


def expect_refused(page, message):
    expect(page.get_by_text(message)).to_be_visible()
    expect(page.locator(".account-menu")).to_have_count(0)


def set_password(page, link):
    page.goto(link)
    for field in page.locator("input[type=password]").all():
        field.fill(PASSWORD)
    with page.expect_navigation():
        page.get_by_role("button", name="Set the password").click()


def test_a_stranger_gets_no_account_and_takes_none_by_name_or_mail(site, arrive):
    page = arrive("/", sub="1", preferred_username="kim", email="kim", email_verified=True)
    expect_refused(page, "No account here is connected")


def test_an_invited_person_joins_under_a_name_that_is_free(site, arrive):
    members = f"{site.url}/api/v1/projects/study/members/"
    link = link_in(site.api.post(members, json={"name": "Kim B", "role": "annotator"}).text)
    expect_signed_in(arrive(link, sub="invited", preferred_username="KIM"), "KIM2")
    assert site.api.get(site.url + link).status_code == 404

    page = arrive("/projects/study/", sub="invited", preferred_username="renamed")
    expect_signed_in(page, "KIM2")
    assert page.url == f"{site.url}/projects/study/"
    page.goto("/account/")
    page.get_by_role("button", name="Disconnect").click()
    expect(page.get_by_text("Set a password first")).to_be_visible()


def test_a_new_account_is_claimed_with_its_link(site, arrive):
    expect_signed_in(arrive(site.links["lee"], sub="lee's"), "lee")
    page = arrive(site.links["max"], sub="lee's")
    expect_refused(page, "belongs to another account")


def test_an_account_is_connected_by_its_holder_until_its_password_is_reset(site, arrive, new_page):
    page = new_page(base_url=site.url)
    set_password(page, site.links["ana"])
    site.provider.claims = {"sub": "ana's"}
    page.goto("/account/")
    page.get_by_role("button", name="Connect").click()
    expect(page.get_by_text("You can now sign in with Campus.")).to_be_visible()
    expect_signed_in(arrive("/", sub="ana's"), "ana")

    members = f"{site.url}/api/v1/projects/study/members/"
    ana = next(m for m in site.api.get(members).json()["results"] if m["name"] == "ana")
    set_password(page, link_in(site.api.post(f"{members}{ana['id']}/link/").text))
    expect_signed_in(page, "ana")
    expect_refused(arrive("/", sub="ana's"), "No account here is connected")


def test_a_refusal_or_a_token_meant_for_another_site_signs_nobody_in(site, arrive, monkeypatch):
    expect_refused(arrive("/"), "failed or was cancelled")
    monkeypatch.setattr(site.provider, "audience", "another-site")
    expect_refused(arrive(site.links["sam"], sub="sam's"), "failed or was cancelled")


def test_without_a_provider_none_of_it_is_imported(installation):
    script = (
        "import sys, intercoder.wsgi, intercoder.urls;"
        "print([name for name in sys.modules if name.startswith('allauth.socialaccount.')])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], env=installation.env) == b"[]\n"
