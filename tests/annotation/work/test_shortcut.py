"""The call that saves an answer: how little it asks of the database, and whom it lets in."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.answers.gold import rewind_everyone
from annotation.answers.values import store_value
from annotation.codebook.spec import from_spec, to_spec
from annotation.db import sql
from annotation.db.locks import locked
from annotation.editor.versions import publish
from annotation.models import Answer, Assignment, Member, Revision, Suggestion, User
from tests.factories import answer, api_client, make_member, make_project, signed_in

pytestmark = [pytest.mark.django_db, pytest.mark.also_on_postgresql]
API = "/api/v1/projects/study"


def post(client, path, **body):
    if hasattr(client, "credentials"):
        return client.post(f"{API}/{path}/", body)
    return client.post(f"{API}/{path}/", body, content_type="application/json")


def count_statements(client, member, answers, *, ahead):
    """Answer three items, and return the statements of the last save, less the transaction's."""
    served = post(client, "next", ahead=ahead).json()
    for number in range(3):
        sent = {"item": served["item"]["id"], "answers": answers(number), "key": str(number)}
        with CaptureQueriesContext(connection) as statements:
            reply = post(client, "answers", **sent, member=member.pk, ahead=ahead).json()
        served = reply["next"]
        assert len(reply.get("ahead", [])) == ahead
    return sum("SAVEPOINT" not in one["sql"] for one in statements)


@pytest.mark.parametrize("size", [1, 20])
@pytest.mark.parametrize(("client_of", "ahead"), [(api_client, 0), (signed_in, 5)])
def test_a_save_takes_at_most_ten_statements(size, client_of, ahead):
    questions = [{"name": f"q{number}", "labels": ["Yes", "No"]} for number in range(size)]
    project = make_project(codebook={"questions": questions}, items=10, blind_share=0)
    asked = project.codebook.questions[0]
    value = store_value(project, asked, asked.answer(["No"]))
    Suggestion.objects.bulk_create(
        Suggestion(item=item, question=asked.id, value_id=value) for item in project.items
    )
    counts = [
        count_statements(
            client_of(one), one, lambda _: {q["name"]: ["Yes"] for q in questions}, ahead=ahead
        )
        for one in [make_member(project, name) for name in ("first", "second")]
    ]
    assert counts == ([9, 10] if connection.vendor == "sqlite" else [6, 6])
    assert project.golds.filter(state="agreed").count() == 3 * size
    assert Answer.objects.filter(suggested=value).count() == 2 * (4 + ahead)
    free = sorted(project.items.values_list("vacancies", flat=True))
    assert free == [0] * (4 + ahead) + [2] * (6 - ahead)


def test_a_value_that_nobody_gave_before_takes_one_more():
    questions = [{"name": "claims", "kind": "passages", "labels": ["Claim"]}]
    ada = make_member(make_project(codebook={"questions": questions}, per_item=1), "ada")

    def answers(number):
        return {"claims": [{"start": 0, "end": 2 + number, "label": "Claim"}]}

    count = count_statements(api_client(ada), ada, answers, ahead=0)
    assert count == (11 if connection.vendor == "sqlite" else 7)
    assert ada.project.golds.values("value").distinct().count() == 3


def test_a_value_is_stored_though_this_process_has_stored_it_in_another_project():
    for slug in ("other", "study"):
        ada = make_member(make_project(slug, codebook={"labels": ["Yes", "No"]}), "ada")
        answer(ada, ada.project.items.first(), "Yes")
        given = Answer.objects.get(assignment__member=ada)
        assert given.value == given.measured == ada.project.values.get()


def test_a_retired_question_with_passages_is_refused_as_retired():
    claims = {"name": "claims", "kind": "passages", "labels": ["Claim"]}
    project = make_project(codebook={"questions": [{"name": "q", "labels": ["A", "B"]}, claims]})
    spec = to_spec(project.codebook)
    spec["questions"][1]["retired"] = True
    publish(project, from_spec(spec), by=None)
    answers = {"q": ["A"], "claims": [{"start": 0, "end": 4, "label": "Claim"}]}
    client = api_client(make_member(project, "ada"))
    reply = post(client, "answers", item=project.items.first().pk, answers=answers)
    assert reply.json()["message"] == 'The question "claims" is retired.'


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It counts SQLite's steps.")
@pytest.mark.parametrize("reason", ["follow-ups", "a full hand", "her quota"])
def test_a_save_that_takes_no_new_item_does_not_search_for_one(reason):
    """Such a save leaves the cursor where it is, so each would pass all of her answers again."""
    ada = make_member(make_project(codebook={"labels": ["Yes", "No"]}, items=300), "ada")
    first, *others, _ = ada.project.items.order_by("rank")
    answer(ada, first, "Yes")
    ada.assignments.filter(status="held").delete()
    Assignment.objects.bulk_create(
        Assignment(member=ada, item=item, status="answered") for item in others
    )
    if reason == "her quota":
        Member.objects.update(quota=1)
    else:
        change = {"due": [1]} if reason == "follow-ups" else {"status": "held"}
        ada.assignments.filter(item=others[-1]).update(**change)

    def count_steps():
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 20)
        answer(ada, first, "Yes")
        connection.connection.set_progress_handler(None, 0)
        return len(steps)

    Member.objects.update(cursor=others[-1].rank)
    usual = count_steps()
    rewind_everyone(ada.project)
    assert count_steps() < 1.5 * usual


@pytest.mark.django_db(transaction=True)
@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite reads nothing before the wait.")
def test_a_save_that_waited_for_the_lock_sees_what_changed_meanwhile():
    ada = make_member(make_project(), "ada")
    client, (first, second) = api_client(ada), ada.project.items.all()[:2]

    def save_during(item, **change):
        with ThreadPoolExecutor(1) as thread:
            with locked(ada.project):
                reply = thread.submit(post, client, "answers", item=item.pk, labels=[])
                while not (reply.done() or sql.row("SELECT 1 FROM pg_locks WHERE NOT granted")):
                    time.sleep(0.01)
                Member.objects.update(**change)
            thread.submit(lambda: connection.close())
        return reply.result()

    assert save_during(first, answered=7).json()["answered"] == 8
    assert save_during(second, status="removed").status_code == 404
    assert Revision.objects.count() == 1


def test_a_session_saves_only_while_it_signs_in_that_member():
    project = make_project()
    ada, bo = make_member(project, "ada"), make_member(project, "bo")
    sent = {"item": project.items.first().pk, "labels": [], "member": ada.pk}
    assert post(signed_in(bo), "answers", **sent).status_code == 409
    assert post(api_client(bo), "answers", **sent).status_code == 409

    without_csrf_token = Client(enforce_csrf_checks=True)
    without_csrf_token.force_login(ada.user)
    assert post(without_csrf_token, "answers", **sent).status_code == 403

    for rows, change, status in (
        (Session.objects, {"expire_date": timezone.now() - timedelta(seconds=1)}, 401),
        (User.objects, {"password": "changed"}, 401),
        (Member.objects, {"status": "removed"}, 404),
        (User.objects, {"is_active": False}, 401),
    ):
        Member.objects.update(status="active")
        client = signed_in(Member.objects.get(pk=ada.pk))
        rows.update(**change)
        assert post(client, "answers", **sent).status_code == status, change
    assert post(api_client(ada), "answers", **sent).status_code == 401
    assert not Revision.objects.exists()


def test_a_save_is_refused_under_a_name_that_the_server_does_not_go_by():
    ada = make_member(make_project(), "ada")
    sent = {"item": ada.project.items.first().pk, "labels": []}
    assert api_client(ada).post(f"{API}/answers/", sent, HTTP_HOST="other.test").status_code == 400
    assert not Revision.objects.exists()


@pytest.mark.parametrize("label", ["Wealth", "No such label"])
def test_a_reply_has_the_security_headers_of_the_ordinary_route(label, settings):
    settings.SECURE_HSTS_SECONDS = 60
    ada = make_member(make_project(), "ada")
    client = api_client(ada)
    sent = {"item": post(client, "next").json()["item"]["id"], "labels": [label]}
    # A query sends it the long way.
    short, long = (client.post(f"{API}/answers/{q}", sent, secure=True) for q in ("", "?a=1"))
    assert "Allow" in long.headers and "Allow" not in short.headers
    for name in long.headers.keys() - {"Allow", "Content-Length", "Vary"}:
        assert short.headers[name] == long.headers[name]
    wanted = ("Content-Security-Policy", "X-Frame-Options", "Strict-Transport-Security")
    assert all(name in short.headers for name in wanted)
