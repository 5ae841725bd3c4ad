from django.urls import URLPattern, path

from annotation.projects import views

app_name = "projects"

pages = [
    path("", views.project_list, name="list"),
    path("projects/<slug:slug>/", views.overview, name="overview"),
]

api: list[URLPattern] = []
