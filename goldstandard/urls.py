from django.urls import URLPattern

app_name = "gold"

pages: list[URLPattern] = []

api: list[URLPattern] = []
