from django.urls import URLPattern, path

from annotation.work import api as calls
from annotation.work import reading_api

app_name = "work"

pages: list[URLPattern] = []

api = [
    path("projects/<slug:slug>/answers/", calls.Answers.as_view(), name="answers"),
    path("projects/<slug:slug>/next/", calls.Next.as_view(), name="next"),
    path("projects/<slug:slug>/skips/", calls.Skips.as_view(), name="skips"),
    path(
        "projects/<slug:slug>/documents/<int:document>/sentences/",
        reading_api.Sentences.as_view(),
        name="sentences",
    ),
]
