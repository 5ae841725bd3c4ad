from django.apps import AppConfig

from annotation.jobs.kinds import JobKind, register


class GoldStandardConfig(AppConfig):
    name = "goldstandard"

    def ready(self) -> None:
        for name, title, function, limit in (
            ("bulk", "Decide disputes in bulk", "bulk.advance_job", 300),
            ("release", "Freeze a release", "releases.freeze_job", 3_000),
            ("comparison", "Compare two releases", "comparing.compare_job", 3_000),
        ):
            register(
                JobKind(name, title, f"goldstandard.{function}", heavy=True, request_limit=limit)
            )
        register(
            JobKind(
                "gold_check",
                "Check gold against the codebook",
                "goldstandard.codebook_changes.check_job",
                after=("codebook",),
            )
        )
