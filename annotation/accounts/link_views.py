"""What opening a secret link does. A link is spent by sending its form, never by looking at it."""

from django.contrib.auth import login
from django.contrib.auth.forms import SetPasswordForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify

from annotation.accounts.links import SPENT, is_from_project_admin, live_links
from annotation.accounts.passwords import NewAccountForm
from annotation.accounts.users import may_redeem
from annotation.errors import InputError
from annotation.models import Link, User
from annotation.team.invitations import accept, why_no_reset
from annotation.web.access import memberships
from annotation.web.failures import failure
from annotation.web.forms import submitted


def open_link(request: HttpRequest, secret: str) -> HttpResponse:
    with transaction.atomic():
        link = live_links(secret).select_for_update().first()
        if link is None:
            return failure(request, 404, SPENT)
        return _PAGES[link.purpose](request, link)


def _first_admin(request: HttpRequest, link: Link) -> HttpResponse:
    form = NewAccountForm(submitted(request))
    if form.is_valid():
        form.instance.is_superuser = True
        return _spend(request, link, form.save())
    return _form_page(request, form, "Welcome to Intercoder", "Create the admin account")


def _password(request: HttpRequest, link: Link) -> HttpResponse:
    assert link.user
    # They may have joined another project since the link was made.
    if link.issuer and (reason := why_no_reset(link.user, by=link.issuer)):
        return failure(request, 403, reason)
    form = SetPasswordForm(link.user, submitted(request))
    if form.is_valid():
        # Whoever had the account before must not keep a way in.
        if link.issuer or link.user.has_usable_password():
            link.user.tokens.all().delete()
        link.user.unvouched = is_from_project_admin(link)
        link.user.identities.all().delete()
        link.user.links.filter(purpose=link.purpose).exclude(pk=link.pk).delete()
        return _spend(request, link, form.save())
    title = f"A password for {link.user.username}"
    return _form_page(request, form, title, "Set the password", offers_oidc=may_redeem(link))


def _invitation(request: HttpRequest, link: Link) -> HttpResponse:
    invited = link.member
    assert invited
    signed_in = request.user if isinstance(request.user, User) else None
    inside = signed_in and memberships(signed_in).filter(project=invited.project).exists()
    form = NewAccountForm(submitted(request), initial={"username": slugify(invited.name)})
    if request.method == "POST" and not inside and (signed_in or form.is_valid()):
        try:
            with transaction.atomic():
                form.instance.unvouched = is_from_project_admin(link)
                user = signed_in or form.save()
                link.delete()
                accept(invited, user)
        except InputError as error:
            return failure(request, 409, str(error))
        if not signed_in:
            login(request, user)
        return redirect("projects:overview", invited.project.slug)
    context = {"form": form, "invited": invited, "inside": inside}
    return render(request, "accounts/invitation.html", context)


def _demo(request: HttpRequest, link: Link) -> HttpResponse:
    login(request, link.user)
    return redirect("projects:list")


def _spend(request: HttpRequest, link: Link, user: User) -> HttpResponse:
    link.delete()
    login(request, user)
    return redirect("projects:list")


def _form_page(
    request: HttpRequest, form: object, title: str, action: str, *, offers_oidc: bool = False
) -> HttpResponse:
    context = {"form": form, "title": title, "action": action, "offers_oidc": offers_oidc}
    return render(request, "accounts/link.html", context)


_PAGES = {
    Link.Purpose.FIRST_ADMIN.value: _first_admin,
    Link.Purpose.INVITE.value: _invitation,
    Link.Purpose.PASSWORD.value: _password,
    Link.Purpose.DEMO.value: _demo,
}
