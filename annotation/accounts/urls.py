from django.urls import URLPattern, path

from annotation.accounts import link_views

app_name = "accounts"

pages = [
    path("link/<slug:secret>/", link_views.open_link, name="link"),
]

api: list[URLPattern] = []
