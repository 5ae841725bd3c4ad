from django.urls import URLPattern

app_name = "models"

pages: list[URLPattern] = []

api: list[URLPattern] = []
