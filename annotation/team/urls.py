from django.urls import path

from annotation.onboarding import urls as training
from annotation.team import api as calls
from annotation.team import views

app_name = "team"

_TEAM, _MEMBERS = "projects/<slug:slug>/team/", "projects/<slug:slug>/members/"

pages = [
    path(_TEAM, views.team, name="members"),
    path(f"{_TEAM}documents/", views.documents, name="documents"),
    path(f"{_TEAM}<int:member_id>/", views.person, name="person"),
    path(f"{_TEAM}<int:member_id>/link/", views.link, name="link"),
    path(f"{_TEAM}<int:member_id>/map/", views.map_name, name="map"),
    path(f"{_TEAM}<int:member_id>/remove/", views.remove, name="remove"),
    path(f"{_TEAM}<int:member_id>/set-aside/", views.set_aside, name="set_aside"),
    path(f"{_TEAM}<int:member_id>/pseudonymise/", views.pseudonymise, name="pseudonymise"),
    *training.pages,
]

api = [
    path(_MEMBERS, calls.Members.as_view(), name="members"),
    path(f"{_MEMBERS}<int:member_id>/", calls.OneMember.as_view(), name="person"),
    path(f"{_MEMBERS}<int:member_id>/link/", calls.MemberLink.as_view(), name="link"),
    path(f"{_MEMBERS}<int:member_id>/map/", calls.MapName.as_view(), name="map"),
    path(
        f"{_MEMBERS}<int:member_id>/pseudonymise/",
        calls.Pseudonymise.as_view(),
        name="pseudonymise",
    ),
    path(
        "projects/<slug:slug>/document-assignments/",
        calls.DocumentAssignments.as_view(),
        name="documents",
    ),
    *training.api,
]
