from django.urls import path

from annotation.editor import api as calls
from annotation.editor import views
from annotation.rounds import api as round_calls
from annotation.rounds import views as round_views

app_name = "codebook"

_CODEBOOK = "projects/<slug:slug>/codebook/"
_VERSION = f"{_CODEBOOK}versions/<int:number>/"

pages = [
    path(_CODEBOOK, views.read, name="read"),
    path(f"{_CODEBOOK}edit/", views.edit, name="edit"),
    path(f"{_CODEBOOK}changes/", views.changes, name="changes"),
    path(f"{_CODEBOOK}rounds/", round_views.code_again, name="rounds"),
    path(f"{_CODEBOOK}versions/", views.versions, name="versions"),
    path(_VERSION, views.read, name="version"),
]

api = [
    path(_CODEBOOK, calls.Current.as_view(), name="current"),
    path(f"{_CODEBOOK}preview/", calls.Preview.as_view(), name="preview"),
    path(f"{_CODEBOOK}changes/", calls.News.as_view(), name="changes"),
    path(f"{_CODEBOOK}rounds/", round_calls.CodeAgain.as_view(), name="rounds"),
    path(f"{_CODEBOOK}versions/", calls.Versions.as_view(), name="versions"),
    path(_VERSION, calls.OneVersion.as_view(), name="version"),
    path(f"{_VERSION}file/<slug:kind>/", calls.VersionFile.as_view(), name="file"),
]
