from django.urls import path

from classifier.acceptance import api as calls
from classifier.acceptance import views

app_name = "acceptance"

_PROJECT = "projects/<slug:slug>/"

pages = [path(f"{_PROJECT}models/accept/", views.accept, name="accept")]

api = [
    path(f"{_PROJECT}acceptance/", calls.AcceptedLabels.as_view(), name="labels"),
    path(f"{_PROJECT}acceptance/curve/", calls.AcceptanceCurve.as_view(), name="curve"),
]
