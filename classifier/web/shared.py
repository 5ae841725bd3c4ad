from datetime import timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.web.forms import number_in

SECTIONS = (
    ("models:versions", "Versions"),
    ("models:predictions", "Predictions"),
    ("models:prevalence", "Prevalence"),
    ("models:texts", "Try a text"),
    ("models:paper", "Baseline tables"),
    ("models:options", "Options"),
)
MAX_PAGE = 2_000
# Figures this fresh will do, or an open page would keep a worker busy while people annotate.
LAG = timedelta(seconds=10)


def page(request: HttpRequest, name: str, *, section: str = "", **context: Any) -> HttpResponse:
    context |= {"sections": SECTIONS, "section": f"models:{section or name}"}
    return render(request, f"models/{name}.html", context)


def page_number(request: HttpRequest) -> int:
    return min(max(number_in(request.GET, "page"), 1), MAX_PAGE)
