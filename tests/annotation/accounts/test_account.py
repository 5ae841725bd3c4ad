import pytest
from django.core.cache import cache
from django.test import Client
from playwright.sync_api import expect
from rest_framework.test import APIClient

from annotation.models import Token, User
from tests.browser import serious_violations
from tests.factories import api_client, make_member, make_project

PASSWORD, OTHER = "correct horse battery", "a different phrase"


@pytest.fixture
def ana(transactional_db):
    member = make_member(make_project(), "ana")
    member.user.set_password(PASSWORD)
    member.user.save()
    yield member
    # The counts of failed sign-ins.
    cache.clear()


def sign_in(client, password, name="ana"):
    return client.post("/accounts/login/", {"login": name, "password": password})


def status_with(token):
    return APIClient().get("/api/v1/account/", HTTP_AUTHORIZATION=f"Token {token}").status_code


def test_sign_up_is_closed(ana, client):
    sent = {"username": "new", "password1": PASSWORD, "password2": PASSWORD}
    assert "By invitation only" in client.post("/accounts/signup/", sent).text
    assert User.objects.count() == 1


def test_five_wrong_passwords_lock_that_name_in_any_case_but_no_other(ana, client):
    User.objects.create_user("ben", password=PASSWORD)
    for name in ("ana", "ANA", "Ana", "ana", "ana"):
        assert "not correct" in sign_in(client, "wrong", name).text
    assert "Too many failed login attempts" in sign_in(client, PASSWORD).text
    assert sign_in(client, PASSWORD, "ben").status_code == 302


def test_a_class_can_sign_in_from_one_address(ana):
    assert {sign_in(Client(), PASSWORD).status_code for _ in range(40)} == {302}


def test_tokens_by_rest_are_hashed_private_and_revocable(ana):
    own, others = api_client(ana), api_client(make_member(ana.project, "ben"))
    made = own.post("/api/v1/account/tokens/", {"name": "daily"}).json()
    assert made["token"] not in str(list(Token.objects.values()))
    listed = own.get("/api/v1/account/tokens/").json()["results"]
    assert [set(token) for token in listed] == [{"id", "name", "created_at"}] * 2
    assert others.delete(f"/api/v1/account/tokens/{made['id']}/").status_code == 404
    assert status_with(made["token"]) == 200
    assert own.delete(f"/api/v1/account/tokens/{made['id']}/").status_code == 204
    assert status_with(made["token"]) == 401


def test_a_token_cannot_guess_the_password_at_leisure(ana):
    client = api_client(ana)

    def change(current, new=OTHER):
        return client.post("/api/v1/account/password/", {"current": current, "new": new})

    assert "new" in change(PASSWORD, "123").json()["fields"]
    assert change(PASSWORD).status_code == 204
    assert all("not your current" in change("wrong").json()["message"] for _ in range(4))
    assert "too many tries" in change(OTHER).json()["message"]


def test_the_account_page(ana, page_for):
    page, elsewhere = page_for(ana), Client()
    sign_in(elsewhere, PASSWORD)
    page.goto("/")
    page.locator(".account-menu summary").click()
    page.get_by_role("link", name="Account and tokens").click()

    page.get_by_label("Name of a new token").fill("<b>daily</b>")
    page.get_by_role("button", name="Create a token").click()
    token = page.locator("#new-token").input_value()
    assert status_with(token) == 200
    assert serious_violations(page) == []
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke <b>daily</b>").click()
    expect(page.get_by_text("The token is revoked.")).to_be_visible()
    assert status_with(token) == 401

    page.get_by_label("Current password").fill(PASSWORD)
    page.get_by_label("New password", exact=True).fill(OTHER)
    page.get_by_label("New password again").fill(OTHER)
    page.get_by_role("button", name="Change the password").click()
    expect(page.get_by_text("Your password is changed")).to_be_visible()
    assert elsewhere.get("/").status_code == 302
    assert sign_in(elsewhere, OTHER).status_code == 302


@pytest.mark.parametrize("name", ["login", "signup", "inactive", "logout"])
def test_allauths_pages_have_the_design(ana, client, name):
    if name == "logout":
        client.force_login(ana.user)
    assert "css/base.css" in client.get(f"/accounts/{name}/").text
