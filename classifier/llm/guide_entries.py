"""What the project's guide says of language models."""

from collections.abc import Iterator

from django.db.models import Max

from annotation.guide.registry import Waiting
from annotation.guide.study import Study
from classifier.llm.runs import runs_of
from classifier.models import Run


def waiting_for_admins(study: Study) -> Iterator[Waiting]:
    """Yield each model's latest run, if it stopped by itself."""
    runs = runs_of(study.project)
    latest = runs.values("prompt__name").annotate(last=Max("id")).values("last")
    for run in runs.filter(id__in=latest, state=Run.State.PAUSED).exclude(note=""):
        link = study.link("llm:version", "See why", run.prompt_id)
        yield Waiting("llm", 1, f"the run of {run.prompt}, which has stopped", link)
