from django.urls import path

from annotation.crowd import api as calls
from annotation.crowd import views, worker_views

app_name = "crowd"

_CROWDS = "projects/<slug:slug>/crowds/"
_CROWD = f"{_CROWDS}<int:crowd_id>/"

pages = [
    path("join/<slug:join_secret>/", worker_views.enter, name="enter"),
    path("my-part/", worker_views.own_part, name="own_part"),
    path("my-part/<slug:return_secret>/", worker_views.come_back, name="come_back"),
    path(_CROWDS, views.crowd_list, name="list"),
    path(_CROWD, views.detail, name="detail"),
    path(f"{_CROWD}terms/", views.terms, name="terms"),
]

api = [
    path("my-part/", calls.OwnPart.as_view(), name="own_part"),
    path(_CROWDS, calls.Crowds.as_view(), name="list"),
    path(_CROWD, calls.OneCrowd.as_view(), name="detail"),
    path(f"{_CROWD}address/", calls.CrowdAddress.as_view(), name="address"),
    path(f"{_CROWD}workers/", calls.Workers.as_view(), name="workers"),
    path(f"{_CROWD}workers/file/", calls.WorkersFile.as_view(), name="workers_file"),
    path(f"{_CROWD}lists/", calls.PayLists.as_view(), name="lists"),
    path(f"{_CROWD}lists/<int:list_id>/file/", calls.PayListFile.as_view(), name="list_file"),
]
