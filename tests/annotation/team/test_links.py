from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from annotation.accounts.tokens import issue_token
from annotation.errors import InputError
from annotation.models import Link, User
from annotation.team.invitations import invite, link_for
from annotation.team.members import change_member, remove_member
from tests.factories import answer, api_client, make_member, make_project, signed_in

pytestmark = pytest.mark.django_db
PASSWORD = dict.fromkeys(
    ["password1", "password2", "new_password1", "new_password2"], "a long phrase"
)


@pytest.fixture
def admin():
    return make_member(make_project(), "boss", "admin")


def test_a_newcomer_joins_once_and_counts_from_the_invitation(admin):
    project = admin.project
    invited, path = invite(name="Coder One", role="annotator", by=admin)
    assert answer(admin, project.items.first(), "Wealth").state == "open"
    assert b"in this project already" in signed_in(admin).post(path).content
    assert Client().post(path, {"username": "BOSS", **PASSWORD}).status_code == 200
    newcomer = Client()
    assert newcomer.post(path, {"username": "one", **PASSWORD}).url == "/projects/study/"
    assert newcomer.get("/projects/study/").status_code == 200
    invited.refresh_from_db()
    assert (invited.user.username, invited.seen_version) == ("one", 1)
    assert not invited.user.is_superuser
    assert Client().post(path, {"username": "two", **PASSWORD}).status_code == 404


def test_someone_who_was_removed_comes_back_with_their_work(admin):
    old = make_member(admin.project, "old")
    answer(old, admin.project.items.first(), "Wealth")
    remove_member(old, by=admin)
    assert signed_in(old).get("/projects/study/").status_code == 404
    signed_in(old).post(invite(name="Again", role="curator", by=admin)[1])
    old.refresh_from_db()
    assert (old.status, old.role, old.answered) == ("active", "curator", 1)
    assert admin.project.members.count() == 2


@pytest.mark.parametrize("end", ["expired", "withdrawn", "replaced", "maker demoted"])
def test_an_invitation_stops_working(admin, end):
    invited, path = invite(name="x", role="admin", by=admin)
    assert Client().get(path).status_code == 200
    if end == "expired":
        Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif end == "withdrawn":
        remove_member(invited, by=admin)
        assert admin.project.members.count() == 1
    elif end == "replaced":
        link_for(invited, by=admin)
    else:
        change_member(admin, by=make_member(admin.project, "next", "admin"), role="curator")
    assert Client().get(path).status_code == 404


def test_a_reset_ends_every_earlier_way_into_the_account(admin):
    coder = make_member(admin.project, "coder")
    session = signed_in(coder)
    issue_token(coder.user, name="old")
    assert Client().post(link_for(coder, by=admin), PASSWORD).status_code == 302
    assert User.objects.get(username="coder").check_password("a long phrase")
    assert not coder.user.tokens.exists()
    assert session.get("/projects/study/").status_code == 302


@pytest.mark.parametrize("elsewhere", ["member", "removed member", "installation admin"])
def test_no_reset_reaches_an_account_that_is_used_elsewhere(admin, elsewhere):
    coder = make_member(admin.project, "coder")
    made_earlier = link_for(coder, by=admin)
    if elsewhere == "installation admin":
        User.objects.filter(pk=coder.user_id).update(is_superuser=True)
    else:
        there = make_member(make_project("other"), "coder")
        if elsewhere == "removed member":
            remove_member(there, by=None)
    assert Client().post(made_earlier, PASSWORD).status_code == 403
    with pytest.raises(InputError, match="outside this project"):
        link_for(coder, by=admin)
    assert not User.objects.get(username="coder").has_usable_password()
    admin.user.is_superuser = True
    assert link_for(coder, by=admin)


def test_inviting_a_name_never_touches_the_account_of_that_name(admin):
    make_member(make_project("other"), "coder")
    invited, _ = invite(name="coder", role="annotator", by=admin)
    assert invited.user is None
    assert not Link.objects.exclude(user=None).exists()


def test_the_link_is_mailed_where_mail_is_set_up(admin, settings, mailoutbox):
    def invitation(name):
        sent = {"name": name, "email": "coder@example.org"}
        return api_client(admin).post("/api/v1/projects/study/members/", sent).json()

    assert not invitation("a")["mailed"]
    settings.SENDS_MAIL = True
    link = invitation("b")
    assert link["mailed"]
    assert [(mail.to, link["url"] in mail.body) for mail in mailoutbox] == [
        (["coder@example.org"], True)
    ]


def test_the_command_does_not_trust_a_username_that_a_project_admin_could_have_taken(admin):
    Client().post(
        invite(name="x", role="annotator", by=admin)[1], {"username": "carol", **PASSWORD}
    )
    other = make_project("other")
    with pytest.raises(InputError, match="may be someone else's"):
        call_command("add_member", "other", "carol", "--role", "admin")
    assert not other.members.exists()
    call_command("add_member", "other", "carol", "--role", "admin", "--existing")
    assert other.members.get().name == "carol"
