from importlib import import_module

from django.apps import AppConfig

from annotation.jobs.kinds import JobKind, register


class TransferConfig(AppConfig):
    name = "transfer"

    def ready(self) -> None:
        load = "transfer.loading.uploads.run_job"
        register(JobKind("load", "Load files", load, heavy=True, request_limit=2_000))
        watch = "transfer.loading.killed_loads.watch_job"
        register(JobKind("watch_load", "See that a load finishes", watch, rest=5))
        import_module("transfer.loading.pseudonyms")
        import_module("transfer.loading.killed_loads")
