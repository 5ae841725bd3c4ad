from django.urls import path

from transfer.archive.api import Archives
from transfer.archive.views import load_archive
from transfer.exporting import api as calls
from transfer.exporting import views

app_name = "exports"

pages = [
    path("projects/<slug:slug>/export/", views.choose, name="choose"),
    path("projects/<slug:slug>/export/download/", views.download, name="download"),
    path("archives/", load_archive, name="load_archive"),
]

api = [
    path("projects/<slug:slug>/exports/<slug:what>/", calls.Download.as_view(), name="download"),
    path("archives/", Archives.as_view(), name="archives"),
]
