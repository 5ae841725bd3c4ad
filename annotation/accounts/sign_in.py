"""The few of allauth's pages that Intercoder offers, under the names that allauth expects."""

from allauth.account import views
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
