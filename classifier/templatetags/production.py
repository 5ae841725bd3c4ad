"""What the models' pages show of a version's use in production."""

from typing import Any

from django import template
from django.db.models import Q
from django.utils.safestring import SafeString

from annotation.charts import Point, Series
from annotation.codebook import Question
from annotation.models import Project
from classifier.models import Predictor
from classifier.raters import versions
from classifier.templatetags.model_figures import shown

register = template.Library()

CHART_WIDTH = 760


@register.filter
def drift_chart(drift: dict[str, Any]) -> SafeString:
    points = [
        Point(
            one["name"],
            f"{one['name']}: {shown(one['value'])} on {one['items']:,} items",
            *(one[key] for key in ("value", "low", "high")),
        )
        for one in drift["periods"]
    ]
    return SafeString(Series(points).svg(f"Score by {drift['unit']}", CHART_WIDTH))


@register.simple_tag
def fallen_models(project: Project, question: Question | None) -> list[Predictor]:
    """Return the versions in use or pinned whose score has fallen on the latest gold."""
    watched = Q(id__in=project.model_options.values("active")) | Q(pinned=True, stored=True)
    found = versions.listed(project, question).filter(watched).order_by("question", "-number")
    return list(found.filter(comparison__drift__fall__has_key="since"))
