from django.urls import path

from reliability.trust import views
from reliability.trust.api import Trust

app_name = "trust"

pages = [
    path("projects/<slug:slug>/models/trust/", views.overview, name="overview"),
    path("projects/<slug:slug>/models/<int:model_id>/trust/", views.detail, name="model"),
]

api = [path("projects/<slug:slug>/trust/", Trust.as_view(), name="models")]
