from django.apps import AppConfig

from annotation.jobs.kinds import JobKind, register


class GoldStandardConfig(AppConfig):
    name = "goldstandard"

    def ready(self) -> None:
        for name, title, function in (
            ("bulk", "Decide disputes in bulk", "bulk.advance_job"),
            ("release", "Freeze a release", "releases.freeze_job"),
            ("comparison", "Compare two releases", "comparing.compare_job"),
        ):
            register(JobKind(name, title, f"goldstandard.{function}", heavy=True))
        register(
            JobKind(
                "gold_check",
                "Check gold against the codebook",
                "goldstandard.codebook_changes.check_job",
                after=("codebook",),
            )
        )
