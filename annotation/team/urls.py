from django.urls import URLPattern

app_name = "team"

pages: list[URLPattern] = []

api: list[URLPattern] = []
