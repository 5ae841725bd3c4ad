from django.urls import path

from transfer.loading import api as calls
from transfer.loading import views
from transfer.sheet_projects.api import FromSheet
from transfer.sheet_projects.views import from_sheet

app_name = "loads"

_LOADS = "projects/<slug:slug>/loads/"
_DOCUMENT = _LOADS + "<int:id>/documents/<int:document_id>/"

pages = [
    path("new-project/from-sheet/", from_sheet, name="from_sheet"),
    path(_LOADS, views.upload_page, name="upload"),
    path(_LOADS + "<int:id>/", views.detail, name="detail"),
    path(_LOADS + "<int:id>/remove/", views.remove, name="remove"),
    path(_DOCUMENT, views.sentences, name="sentences"),
]

api = [
    path("sheet-projects/", FromSheet.as_view(), name="from_sheet"),
    path(_LOADS, calls.Loads.as_view(), name="list"),
    path(_LOADS + "<int:id>/", calls.OneLoad.as_view(), name="detail"),
    path(_LOADS + "<int:id>/start/", calls.Start.as_view(), name="start"),
    path(_LOADS + "<int:id>/documents/", calls.Documents.as_view(), name="documents"),
    path(_DOCUMENT, calls.Sentences.as_view(), name="sentences"),
]
