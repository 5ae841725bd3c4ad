"""What opening a secret link does. A link is spent by sending its form, never by looking at it."""

from django.contrib.auth import login
from django.contrib.auth.forms import SetPasswordForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.accounts.forms import NewAccountForm
from annotation.accounts.links import live_links
from annotation.models import Link, User
from annotation.web.failures import failure
from annotation.web.forms import submitted


def open_link(request: HttpRequest, secret: str) -> HttpResponse:
    with transaction.atomic():
        link = live_links(secret).select_for_update().first()
        if link is None:
            return failure(
                request, 404, "This link has been used or has expired. Ask for a new one."
            )
        return _PAGES[link.purpose](request, link)


def _first_admin(request: HttpRequest, link: Link) -> HttpResponse:
    form = NewAccountForm(submitted(request))
    if form.is_valid():
        form.instance.is_superuser = True
        return _spend(request, link, form.save())
    return _form_page(request, form, "Welcome to Intercoder", "Create the admin account")


def _password(request: HttpRequest, link: Link) -> HttpResponse:
    assert link.user
    form = SetPasswordForm(link.user, submitted(request))
    if form.is_valid():
        return _spend(request, link, form.save())
    return _form_page(request, form, f"A password for {link.user.username}", "Set the password")


def _demo(request: HttpRequest, link: Link) -> HttpResponse:
    login(request, link.user)
    return redirect("projects:list")


def _spend(request: HttpRequest, link: Link, user: User) -> HttpResponse:
    link.delete()
    login(request, user)
    return redirect("projects:list")


def _form_page(request: HttpRequest, form: object, title: str, action: str) -> HttpResponse:
    return render(request, "accounts/link.html", {"form": form, "title": title, "action": action})


_PAGES = {
    Link.Purpose.FIRST_ADMIN.value: _first_admin,
    Link.Purpose.PASSWORD.value: _password,
    Link.Purpose.DEMO.value: _demo,
}
