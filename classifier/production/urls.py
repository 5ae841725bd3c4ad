from django.urls import path

from classifier.production import api as calls
from classifier.production import views

app_name = "production"

_MODELS = "projects/<slug:slug>/models/"

pages = [path(f"{_MODELS}<int:model_id>/pin/", views.pin, name="pin")]

api = [
    path(f"{_MODELS}classify/", calls.Classify.as_view(), name="classify"),
    path(f"{_MODELS}<int:model_id>/pin/", calls.Pin.as_view(), name="pin"),
]
