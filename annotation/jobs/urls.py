from django.urls import path

from annotation.jobs import views

app_name = "jobs"

pages = [
    path("health/", views.health, name="health"),
    path("projects/<slug:slug>/jobs/", views.status, name="status"),
    path("projects/<slug:slug>/jobs/<int:job_id>/retry/", views.retry_now, name="retry"),
]

api = [
    path("projects/<slug:slug>/jobs/", views.Jobs.as_view(), name="list"),
    path("projects/<slug:slug>/jobs/<int:job_id>/retry/", views.Retry.as_view(), name="retry"),
]
