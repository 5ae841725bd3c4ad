from importlib import import_module

from django.apps import AppConfig

from annotation.jobs.kinds import JobKind, register


class TransferConfig(AppConfig):
    name = "transfer"

    def ready(self) -> None:
        register(JobKind("load", "Load files", "transfer.loading.uploads.run_job", heavy=True))
        import_module("transfer.loading.pseudonyms")
