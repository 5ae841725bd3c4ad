from django.urls import URLPattern

app_name = "reliability"

pages: list[URLPattern] = []

api: list[URLPattern] = []
