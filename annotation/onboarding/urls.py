"""These join the team's URLs."""

from django.urls import path

from annotation.onboarding import api as calls
from annotation.onboarding import views

pages = [path("projects/<slug:slug>/team/training/", views.training, name="training")]

_ROOT = "projects/<slug:slug>/training/"
api = [
    path(_ROOT, calls.Settings.as_view(), name="training"),
    path(f"{_ROOT}items/", calls.Items.as_view(), name="training-items"),
    path(f"{_ROOT}items/<int:item>/", calls.OneItem.as_view(), name="training-item"),
    path(f"{_ROOT}results/", calls.Results.as_view(), name="training-results"),
    path(f"{_ROOT}results/<int:member>/", calls.OneResult.as_view(), name="training-result"),
]
