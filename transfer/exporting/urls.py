from django.urls import path

from transfer.exporting import api as calls
from transfer.exporting import views

app_name = "exports"

pages = [
    path("projects/<slug:slug>/export/", views.choose, name="choose"),
    path("projects/<slug:slug>/export/download/", views.download, name="download"),
    path("archives/", views.load_archive, name="load_archive"),
]

api = [
    path("projects/<slug:slug>/exports/<slug:what>/", calls.Download.as_view(), name="download"),
    path("archives/", calls.Archives.as_view(), name="archives"),
]
