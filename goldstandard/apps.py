from django.apps import AppConfig

from annotation.guide.registry import register_stage, register_waiting
from annotation.jobs.kinds import JobKind, register


class GoldStandardConfig(AppConfig):
    name = "goldstandard"

    def ready(self) -> None:
        for name, title, function, limit in (
            ("bulk", "Decide disputes in bulk", "goldstandard.bulk.steps.advance_job", 300),
            ("release", "Freeze a release", "goldstandard.releases.freeze.freeze_job", 3_000),
            (
                "comparison",
                "Compare two releases",
                "goldstandard.releases.comparisons.compare_job",
                3_000,
            ),
        ):
            register(JobKind(name, title, function, heavy=True, request_limit=limit))
        register(
            JobKind(
                "gold_check",
                "Check gold against the codebook",
                "goldstandard.queues.codebook_changes.check_job",
                after=("codebook",),
            )
        )
        register_waiting("curator", "goldstandard.queues.guide_entries.waiting_for_curators")
        register_stage("gold", "goldstandard.queues.guide_entries.gold_stage")
