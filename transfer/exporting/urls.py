from django.urls import URLPattern

app_name = "exports"

pages: list[URLPattern] = []

api: list[URLPattern] = []
