"""The pages of someone who comes by a crowd's link. A sign-in changes only when a form is sent."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotation.accounts.links import public_address
from annotation.accounts.secrets import digest
from annotation.crowd import addresses, admission, prolific
from annotation.crowd.forms import EntryForm
from annotation.crowd.own_part import describe_exit, describe_part, find_worker, take_step
from annotation.crowd.places import TRIES, State
from annotation.crowd.prolific import Arrival
from annotation.editor.descriptions import guidelines_html
from annotation.errors import InputError
from annotation.models import Crowd, Member, Worker
from annotation.web.forms import submitted

_NO_SUCH_LINK = "This link is mistyped or has been replaced. Ask whoever sent it for a new one."
# A signed link lapses within minutes, and reading the consent text can take longer.
_TICKET_SECONDS = 6 * 3600


@never_cache
def enter(request: HttpRequest, join_secret: str) -> HttpResponse:
    link = addresses.find_link(join_secret)
    if link is None:
        return _notice(request, 404, "This link does not work", _NO_SUCH_LINK)
    crowd, here = link.crowd, find_worker(request.user)
    is_own_crowd = here is not None and here.crowd_id == crowd.pk
    if is_own_crowd and request.GET.get("PROLIFIC_PID", "").lower() == here.participant:
        return redirect("crowd:own_part")
    try:
        arrival = _read_arrival(request, crowd) if crowd.is_prolific else None
        ticket = arrival and signing.dumps(arrival, salt=_ticket_salt(crowd))
        if own := arrival and admission.find_own_place(crowd, arrival):
            return _welcome_back(request, own, ticket=ticket)
        return _ask_for_consent(request, crowd, arrival, ticket=ticket)
    except admission.NoRoomError as error:
        if is_own_crowd and not crowd.is_prolific:
            return redirect("crowd:own_part")
        way_out = describe_exit(crowd.pk, State.NO_WORK if crowd.is_prolific else None)
        return _notice(request, 200, "You cannot take part now", str(error), crowd=crowd, **way_out)
    except InputError as error:
        return _notice(request, 400, "This link does not work", str(error))
    except prolific.KeysUnavailableError:
        advice = "Prolific cannot be reached to check it. Open the study again in a minute."
        return _notice(request, 503, "This link cannot be checked", advice)


@never_cache
def come_back(request: HttpRequest, return_secret: str) -> HttpResponse:
    worker = addresses.find_returning(return_secret)
    if worker is None:
        return _notice(request, 404, "This link does not work", _NO_SUCH_LINK)
    if worker.member.user_id == request.user.pk:
        return redirect("crowd:own_part")
    return _welcome_back(request, worker)


@never_cache
def own_part(request: HttpRequest) -> HttpResponse:
    worker = find_worker(request.user)
    if worker is None:
        advice = "Open the study again from Prolific, or the link of your own that you were given."
        return _notice(request, 200, "You are not signed in to a task", advice)
    member, crowd = worker.member, worker.crowd
    if request.method == "POST":
        step = request.POST.get("step", "")
        try:
            take_step(worker, step)
        except InputError as error:
            messages.warning(request, str(error))
        return redirect("crowd:own_part")
    if member.status != Member.Status.REMOVED:
        request.member = member  # type: ignore[attr-defined]
    context = {
        **describe_part(worker),
        "project": getattr(request, "member", None) and member.project,
        "worker": worker,
        "crowd": crowd,
        "max_tries": TRIES,
        "consent": guidelines_html(worker.consent),
        "own_link": public_address(request, addresses.return_path(member.user)),
        "outbox": member.storage_key("outbox"),
    }
    return render(request, "crowd/own_part.html", context)


def _read_arrival(request: HttpRequest, crowd: Crowd) -> Arrival:
    """Check Prolific's link once. The form then carries a ticket that we have signed."""
    if request.method == "POST":
        try:
            ticket = request.POST.get("ticket", "")
            return Arrival(
                *signing.loads(ticket, salt=_ticket_salt(crowd), max_age=_TICKET_SECONDS)
            )
        except signing.BadSignature:
            raise InputError("This page is too old. Open the study again from Prolific.") from None
    query = request.GET.dict()
    arrival = prolific.read_ids(query)
    if crowd.source == Crowd.Source.SIGNED:
        ours = [public_address(request, path) for path in (request.path, "/")]
        prolific.check_token(query, addresses=ours, workspace=crowd.workspace)
    return arrival


def _ticket_salt(crowd: Crowd) -> str:
    return f"crowd entry:{crowd.pk}:{crowd.source}"


def _ask_for_consent(
    request: HttpRequest, crowd: Crowd, arrival: Arrival | None, *, ticket: str | None
) -> HttpResponse:
    form = EntryForm(submitted(request), crowd)
    if _may_switch(request) and form.is_valid():
        was_read = request.POST.get("text") == digest(crowd.consent)
        try:
            arrival = arrival or Arrival(form.cleaned_data["name"])
            worker = admission.admit(crowd, arrival, consent=crowd.consent if was_read else "")
        except admission.NoRoomError:
            raise
        except InputError as error:
            form.add_error(error.field, str(error))
        else:
            return _sign_in(request, worker)
    admission.check_room(crowd, arrival)
    context = {
        "crowd": crowd,
        "form": form,
        "ticket": ticket,
        "consent": guidelines_html(crowd.consent),
        "text": digest(crowd.consent),
        "here": find_worker(request.user),
    }
    return render(request, "crowd/consent.html", context)


def _welcome_back(
    request: HttpRequest, worker: Worker, *, ticket: str | None = None
) -> HttpResponse:
    if _may_switch(request):
        return _sign_in(request, worker)
    context = {"worker": worker, "ticket": ticket, "here": find_worker(request.user)}
    return render(request, "crowd/welcome_back.html", context)


def _may_switch(request: HttpRequest) -> bool:
    """Whether a form was sent, from a page that warned whoever is signed in of being signed out."""
    was_warned = request.POST.get("leaving") == str(request.user.pk)
    return request.method == "POST" and (was_warned or not request.user.is_authenticated)


def _sign_in(request: HttpRequest, worker: Worker) -> HttpResponse:
    login(request, worker.member.user)
    return redirect("crowd:own_part")


def _notice(request: HttpRequest, status: int, title: str, text: str, **more: Any) -> HttpResponse:
    context = {"title": title, "text": text, **more}
    return render(request, "crowd/notice.html", context, status=status)
