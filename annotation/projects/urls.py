from django.urls import path

from annotation.guide.api import ProjectGuide
from annotation.guide.views import guide
from annotation.projects import api as calls
from annotation.projects import views

app_name = "projects"

pages = [
    path("", views.project_list, name="list"),
    path("new-project/", views.new_project, name="new"),
    path("projects/<slug:slug>/", guide, name="overview"),
    path("projects/<slug:slug>/join/", views.join, name="join"),
    path("projects/<slug:slug>/settings/", views.settings, name="settings"),
    path("projects/<slug:slug>/second-answers/", views.second_answers, name="second_answers"),
    path("projects/<slug:slug>/audit/", views.audit_log, name="audit"),
    path("projects/<slug:slug>/delete/", views.delete, name="delete"),
]

api = [
    path("projects/", calls.Projects.as_view(), name="list"),
    path("projects/<slug:slug>/", calls.OneProject.as_view(), name="detail"),
    path("projects/<slug:slug>/guide/", ProjectGuide.as_view(), name="guide"),
    path("projects/<slug:slug>/join/", calls.Join.as_view(), name="join"),
    path(
        "projects/<slug:slug>/second-answers/", calls.SecondAnswers.as_view(), name="second_answers"
    ),
    path("projects/<slug:slug>/audit/", calls.AuditLog.as_view(), name="audit"),
]
