from django.urls import path

from transfer.loading import api as calls
from transfer.loading import views

app_name = "loads"

_LOADS = "projects/<slug:slug>/loads/"
_DOCUMENT = _LOADS + "<int:id>/documents/<int:document_id>/"

pages = [
    path(_LOADS, views.upload_page, name="upload"),
    path(_LOADS + "<int:id>/", views.detail, name="detail"),
    path(_LOADS + "<int:id>/remove/", views.remove, name="remove"),
    path(_DOCUMENT, views.sentences, name="sentences"),
]

api = [
    path(_LOADS, calls.Loads.as_view(), name="list"),
    path(_LOADS + "<int:id>/", calls.OneLoad.as_view(), name="detail"),
    path(_LOADS + "<int:id>/start/", calls.Start.as_view(), name="start"),
    path(_LOADS + "<int:id>/documents/", calls.Documents.as_view(), name="documents"),
    path(_DOCUMENT, calls.Sentences.as_view(), name="sentences"),
]
