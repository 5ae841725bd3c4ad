from django.urls import path

from annotation.items import api as calls
from annotation.items import views

app_name = "items"

pages = [
    path("projects/<slug:slug>/items/", views.browse, name="list"),
    path("projects/<slug:slug>/items/<int:item_id>/", views.detail, name="detail"),
]

api = [
    path("projects/<slug:slug>/items/", calls.Items.as_view(), name="list"),
    path("projects/<slug:slug>/items/<int:item_id>/", calls.OneItem.as_view(), name="detail"),
]
