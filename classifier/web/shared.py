from datetime import timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

SECTIONS = (
    ("models:versions", "Versions"),
    ("models:predictions", "Predictions"),
    ("models:prevalence", "Prevalence"),
    ("models:texts", "Try a text"),
    ("models:paper", "Baseline tables"),
    ("models:options", "Options"),
)
# Figures this fresh will do, or an open page would keep a worker busy while people annotate.
LAG = timedelta(seconds=10)


def show(request: HttpRequest, name: str, *, section: str = "", **context: Any) -> HttpResponse:
    context |= {"sections": SECTIONS, "section": f"models:{section or name}"}
    return render(request, f"models/{name}.html", context)
