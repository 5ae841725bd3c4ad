from importlib import import_module

from django.apps import AppConfig

from annotation.guide.registry import register_stage
from annotation.jobs.kinds import Change, JobKind, register


class ReliabilityConfig(AppConfig):
    name = "reliability"

    def ready(self) -> None:
        changes: tuple[Change, ...] = (
            "items",
            "answers",
            "gold",
            "codebook",
            "settings",
            "predictions",
        )
        job = "reliability.project.stored.report_job"
        register(
            JobKind(
                "report", "Measure reliability", job, after=changes, rest=1, request_limit=5_000
            )
        )
        register(JobKind("filtered_report", "Measure reliability of a selection", job))
        register_stage("pilot", "reliability.rounds.guide_stage.pilot_stage")
        import_module("reliability.project.comparisons")
        import_module("reliability.project.stored")
