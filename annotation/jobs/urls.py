from django.urls import URLPattern

app_name = "jobs"

pages: list[URLPattern] = []

api: list[URLPattern] = []
