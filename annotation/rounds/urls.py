"""Starting and ending pilots. Coding again has its addresses under the codebook's."""

from django.urls import path

from annotation.rounds import api as calls
from annotation.rounds import views

app_name = "rounds"

_ROUNDS = "projects/<slug:slug>/rounds/"
_ROUND = f"{_ROUNDS}<int:number>/"

pages = [
    path(f"{_ROUNDS}new/", views.new_pilot, name="new"),
    path(f"{_ROUND}end/", views.end_pilot, name="end"),
    path(f"{_ROUND}annotators/", views.add_annotator, name="annotators"),
]

api = [
    path(_ROUNDS, calls.Rounds.as_view(), name="list"),
    path(f"{_ROUNDS}preview/", calls.Preview.as_view(), name="preview"),
    path(_ROUND, calls.OneRound.as_view(), name="detail"),
    path(f"{_ROUND}annotators/", calls.Annotators.as_view(), name="annotators"),
    path(f"{_ROUND}end/", calls.End.as_view(), name="end"),
    path(f"{_ROUND}meeting/", calls.Meeting.as_view(), name="meeting"),
]
