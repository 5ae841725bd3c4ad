"""From a cell of a project's report to the list of the very items that it counts."""

from urllib.parse import urlencode

from django.urls import reverse

from annotation.models import Project
from reliability.project import filters
from reliability.report import Json
from reliability.report.tables import Linker


def linker(project: Project, view: str, report: Json, chosen: Json) -> Linker:
    """Return a function that joins a cell's own selection to the report's, as an address."""
    address = reverse(view, args=[project.slug])
    shared = filters.as_item_filters(chosen)

    def link(items: Json) -> str:
        # With several questions, a selection names its own.
        own = report["questions"][items["question"]] if "questions" in report else report
        wanted: Json = (
            shared | {name: own.get(name) for name in ("question", "basis", "version")} | items
        )
        for end, tighter in (("answered_from", max), ("answered_to", min)):
            if end in shared:
                wanted[end] = tighter(shared[end], wanted[end])
        if wanted.get("level") not in own["levels"]:
            wanted["level"] = None
        query = sorted((name, value) for name, value in wanted.items() if value is not None)
        return f"{address}?{urlencode(query, doseq=True)}"

    return link
