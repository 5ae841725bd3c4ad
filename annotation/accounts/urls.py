from django.urls import path

from annotation.accounts import api as calls
from annotation.accounts import link_views, views

app_name = "accounts"

pages = [
    path("account/", views.account, name="account"),
    path("link/<slug:secret>/", link_views.open_link, name="link"),
]

api = [
    path("account/", calls.Account.as_view(), name="account"),
    path("account/password/", calls.Password.as_view(), name="password"),
    path("account/oidc/", calls.Connection.as_view(), name="oidc"),
    path("account/tokens/", calls.Tokens.as_view(), name="tokens"),
    path("account/tokens/<int:pk>/", calls.OneToken.as_view(), name="token"),
]
