from django.urls import path

from annotation.work import api as calls
from annotation.work import screen_api, views

app_name = "work"

pages = [
    path("account/outboxes/", views.outboxes, name="outboxes"),
    path("projects/<slug:slug>/annotate/", views.annotate, name="annotate"),
    path("projects/<slug:slug>/my-answers/", views.my_answers, name="my-answers"),
    path("projects/<slug:slug>/my-answers/<int:assignment>/", views.annotate, name="revise"),
]

api = [
    path(f"projects/<slug:slug>/{route}/", view.as_view(), name=route.split("/")[-1])
    for route, view in (
        ("answers", calls.AnswerItem),
        ("next", calls.NextItem),
        ("skips", calls.SkipItem),
        ("returns", screen_api.Returns),
        ("my-answers", screen_api.MyAnswers),
        ("my-flags", screen_api.Flags),
        ("my-progress", screen_api.MyProgress),
        ("suggestion-examples", screen_api.Examples),
        ("documents/<int:document>/sentences", screen_api.Sentences),
    )
]
