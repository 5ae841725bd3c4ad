"""A form that is sent twice acts once."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
from django.db import connection
from django.test import Client
from playwright.sync_api import expect

from annotation.accounts.links import live_links
from annotation.db import sql
from annotation.models import Project, Token, User
from annotation.team.invitations import invite
from tests.factories import make_member, make_project, signed_in

pytestmark = pytest.mark.django_db
TEAM = "/projects/study/team/"


@pytest.fixture
def boss():
    boss = make_member(make_project(items=0), "boss", "admin")
    User.objects.update(is_superuser=True)
    return boss


def filled(client, path, **fields):
    """Open a page, and give what its form would send."""
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)"', client.get(path).text)[1]
    return fields | {"csrfmiddlewaretoken": token}


def send_unheard(client, path, form):
    """Send a form as the first click of two does: the browser drops its reply."""
    other = Client()
    other.cookies = deepcopy(client.cookies)
    return other.post(path, form, follow=True)


def value_of(id, response):
    return re.search(rf'id="{id}"[^>]* value="([^"]+)"', response.text)[1]


def test_an_invitation_sent_twice_makes_one_link_and_shows_it(boss):
    client = signed_in(boss)
    form = filled(client, TEAM, name="Ann", role="annotator")
    send_unheard(client, TEAM, form)
    secret = value_of("new-link", client.post(TEAM, form, follow=True)).split("/")[-2]
    assert live_links(secret).get().member.name == "Ann"
    assert secret not in client.get(TEAM).text


def test_a_token_is_made_once_shown_once_and_kept_nowhere(boss):
    client = signed_in(boss)
    form = filled(client, "/account/", name="Script", create_token="")
    first = value_of("new-token", send_unheard(client, "/account/", form))
    assert value_of("new-token", client.post("/account/", form, follow=True)) == first
    assert first not in client.get("/account/").text
    assert Token.objects.count() == 1
    assert first not in str(sql.rows("SELECT * FROM cache"))

    client.post("/account/", filled(client, "/account/", name="Script", create_token=""))
    assert Token.objects.count() == 2


def test_accepting_an_invitation_twice_signs_in(boss):
    _, path = invite(name="Ann", role="annotator", by=boss)
    client, password = Client(), "a long test phrase"
    form = filled(client, path, username="ann", password1=password, password2=password)
    send_unheard(client, path, form)
    assert client.post(path, form, follow=True).context["member"].name == "Ann"


def test_a_form_that_is_changed_and_changed_back_acts_each_time(boss):
    client, path = signed_in(boss), f"{TEAM}{make_member(boss.project, 'ann').pk}/"
    form = filled(client, path, name="ann", role="annotator", status="active")
    for quota in (5, 6, 5):
        client.post(path, form | {"quota": quota})
        assert boss.project.members.get(name="ann").quota == quota


@pytest.mark.django_db(transaction=True)
def test_forms_that_arrive_together_make_one_project(boss):
    client, path = signed_in(boss), "/new-project/"
    form = filled(client, path, name="Pilot", source="values", per_item=2, blind_share=20)

    def send(_):
        try:
            return send_unheard(client, path, form).redirect_chain
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        chains = list(pool.map(send, range(3)))
    assert chains == [[("/projects/pilot/", 302)]] * 3
    assert Project.objects.filter(name="Pilot").count() == 1


@pytest.mark.django_db(transaction=True)
def test_double_clicks_and_reloads_in_a_browser(boss, page_for):
    page = page_for(boss)
    page.goto("/account/")
    page.get_by_label("Name of a new token").fill("Script")
    page.get_by_role("button", name="Create a token").dblclick(delay=60)
    expect(page.locator("#new-token")).to_be_visible()
    page.reload()
    expect(page.locator("#new-token")).to_have_count(0)
    assert Token.objects.count() == 1

    page.goto(TEAM)
    page.get_by_label("Name").fill("Ann")
    page.get_by_role("button", name="Make their link").dblclick(delay=60)
    assert live_links(page.locator("#new-link").input_value().split("/")[-2]).exists()
    # This browser is not allowed the clipboard.
    page.locator("[data-copy=new-link]").press("Enter")
    expect(page.locator("[data-copy=new-link]")).to_have_text("Now press Ctrl+C")
