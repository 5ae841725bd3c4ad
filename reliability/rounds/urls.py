from django.urls import path

from reliability.rounds import api as calls
from reliability.rounds import views

app_name = "round_reports"

_ROUNDS = "projects/<slug:slug>/rounds/"
_ROUND = f"{_ROUNDS}<int:number>/"

pages = [
    path(_ROUNDS, views.all_rounds, name="list"),
    path(_ROUND, views.one_round, name="detail"),
    path(f"{_ROUND}meeting/", views.meeting, name="meeting"),
]

api = [
    path(f"{_ROUNDS}comparison/", calls.Comparison.as_view(), name="comparison"),
    path(f"{_ROUND}disagreements/", calls.Disagreements.as_view(), name="disagreements"),
]
