from django.urls import URLPattern

app_name = "items"

pages: list[URLPattern] = []

api: list[URLPattern] = []
