from django.urls import path

from annotation.passages import api as calls
from annotation.passages import views

app_name = "passages"

pages = [
    path("projects/<slug:slug>/passages/", views.by_label, name="list"),
    path("projects/<slug:slug>/passages.csv", views.as_csv, name="download"),
]

api = [
    path("projects/<slug:slug>/passages/", calls.PassagesOfLabel.as_view(), name="list"),
    path("projects/<slug:slug>/passages.csv", calls.PassagesFile.as_view(), name="download"),
]
