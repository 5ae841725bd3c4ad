from django.urls import URLPattern

app_name = "codebook"

pages: list[URLPattern] = []

api: list[URLPattern] = []
