"""The addresses of training, checks and repeats, which join the team's."""

from django.urls import path

from annotation.onboarding import api as calls
from annotation.onboarding import views

pages = [path("projects/<slug:slug>/team/training/", views.training, name="training")]

_ROOT = "projects/<slug:slug>/training/"
api = [
    path(_ROOT, calls.TrainingSetup.as_view(), name="training"),
    path(f"{_ROOT}items/", calls.TrainingItems.as_view(), name="training-items"),
    path(f"{_ROOT}items/<int:item>/", calls.OneTrainingItem.as_view(), name="training-item"),
    path(f"{_ROOT}results/", calls.TrainingResults.as_view(), name="training-results"),
    path(
        f"{_ROOT}results/<int:member>/", calls.OneTrainingResult.as_view(), name="training-result"
    ),
]
