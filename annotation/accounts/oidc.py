"""Signing in through OpenID Connect. Imported only where a provider is configured.

allauth speaks the protocol. It never gets as far as choosing or storing an account, so its own
tables stay empty and a backup is the same with or without it.
"""

from typing import Any

from allauth.account.utils import get_next_redirect_url
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.providers.openid_connect.views import callback
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_POST
from requests import RequestException

from annotation.accounts import users
from annotation.accounts.links import SPENT, is_from_project_admin, live_links
from annotation.errors import InputError
from annotation.models import Link, User
from annotation.team.invitations import accept
from annotation.web.access import memberships
from annotation.web.failures import failure


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    """The form may send the secret of a `link`, or ask to `connect` the account in use."""
    wish: dict[str, Any] = {}
    if secret := request.POST.get("link"):
        wish["link"] = live_links(secret).values_list("pk", flat=True).first()
        if wish["link"] is None:
            return failure(request, 404, SPENT)
    elif "connect" in request.POST and request.user.is_authenticated:
        wish["connect"] = request.user.pk
    provider = get_adapter().get_provider(request, "oidc")
    try:
        onward = provider.redirect(request, "login", get_next_redirect_url(request), wish)
    except (RequestException, KeyError):
        return failure(request, 502, f"{settings.OIDC_NAME} cannot be reached. Try again soon.")
    if onward.status_code != 302:
        return onward
    # The policy's form-action would stop a redirect, here and at each of the provider's own hops.
    return render(request, "accounts/leaving.html", {"address": onward.url})


class Adapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        try:
            with transaction.atomic():
                response = _arrive(request, sociallogin)
        except InputError as error:
            response = failure(request, 403, str(error))
        raise ImmediateHttpResponse(response)

    def on_authentication_error(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        messages.error(request, f"Signing in with {settings.OIDC_NAME} failed or was cancelled.")
        page = "accounts:account" if request.user.is_authenticated else "account_login"
        raise ImmediateHttpResponse(redirect(page))


def _arrive(request: HttpRequest, sociallogin: Any) -> HttpResponse:
    subject, wish = sociallogin.account.uid, sociallogin.state.get("data") or {}
    if "connect" in wish:
        if not isinstance(request.user, User) or request.user.pk != wish["connect"]:
            raise InputError("Sign in again, and then connect your account.")
        users.connect(request.user, subject)
        messages.success(request, f"You can now sign in with {settings.OIDC_NAME}.")
        return redirect("accounts:account")
    user = users.owner(subject)
    if "link" in wish:
        user = _spend_link(wish["link"], user, sociallogin)
    if user is None:
        raise InputError(
            f"No account here is connected to your sign-in at {settings.OIDC_NAME}. Open your "
            "invitation link; or sign in with your password, and connect it on your account page."
        )
    if not user.is_active:
        raise InputError("This account has been closed.")
    login(request, user)
    return redirect(sociallogin.get_redirect_url(request) or "projects:list")


def _spend_link(link_id: int, user: User | None, sociallogin: Any) -> User:
    live = Link.objects.filter(pk=link_id, expires_at__gt=timezone.now())
    link = live.select_for_update().first()
    if link is None or not users.may_redeem(link):
        raise InputError(SPENT)
    claims = sociallogin.user
    user = (
        link.user
        or user
        or users.new_account(
            claims.username or claims.email or "", unvouched=is_from_project_admin(link)
        )
    )
    users.connect(user, sociallogin.account.uid)
    link.delete()
    if link.purpose == Link.Purpose.INVITE and link.member:
        if memberships(user).filter(project=link.member.project).exists():
            raise InputError("You are in this project already. The link still works: pass it on.")
        accept(link.member, user)
    return user


urlpatterns = [
    path("oidc/", start, name="oidc_start"),
    path("<slug:provider_id>/callback/", callback, name="openid_connect_callback"),
]
