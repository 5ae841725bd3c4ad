"""The few of allauth's pages that Intercoder offers, under the names that allauth expects."""

from typing import Any

from allauth.account import views
from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.http import HttpRequest
from django.urls import URLPattern, URLResolver, include, path

urlpatterns: list[URLPattern | URLResolver] = [
    path("login/", views.login, name="account_login"),
    path("logout/", views.logout, name="account_logout"),
    path("signup/", views.signup, name="account_signup"),
    path("inactive/", views.account_inactive, name="account_inactive"),
]
if settings.OIDC_URL:
    urlpatterns.append(path("", include("annotation.accounts.oidc")))


def context(request: HttpRequest) -> dict[str, str]:
    return {"oidc_name": settings.OIDC_NAME if settings.OIDC_URL else ""}


class ClosedSignUp(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def add_message(self, *args: Any, **kwargs: Any) -> None:
        """The page shows well enough who has signed in or out."""
