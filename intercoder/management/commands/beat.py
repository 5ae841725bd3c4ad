from typing import Any

from annotation.commands import IntercoderCommand


class Command(IntercoderCommand):
    help = "Run Celery beat, which wakes the workers of a scaled-out installation."
    example = "intercoder beat"

    def handle(self, **options: Any) -> None:
        from intercoder.celery import app  # Here, so that listing the commands does not load it.

        app.Beat(scheduler="celery.beat:Scheduler", quiet=True, redirect_stdouts=False).run()
