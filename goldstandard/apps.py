from django.apps import AppConfig

from annotation.jobs.kinds import JobKind, register


class GoldStandardConfig(AppConfig):
    name = "goldstandard"

    def ready(self) -> None:
        register(
            JobKind("release", "Freeze a release", "goldstandard.releases.freeze_job", heavy=True)
        )
