from django.urls import URLPattern

app_name = "loads"

pages: list[URLPattern] = []

api: list[URLPattern] = []
