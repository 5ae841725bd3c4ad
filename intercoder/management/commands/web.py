import os
import sys
from typing import Any

from django.conf import settings
from django.db import connection

from annotation.db import installation
from intercoder.management.commands import serve


class Command(serve.Command):
    help = "Run the web server alone, on gunicorn, for a scaled-out installation."
    example = "WEB_CONCURRENCY=4 intercoder web --host 0.0.0.0"

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        installation.prepare()
        self.welcome(settings.PUBLIC_URL or f"http://127.0.0.1:{port}")
        sys.stdout.flush()
        connection.close()
        os.environ.setdefault("WEB_CONCURRENCY", "2")
        gunicorn = ["-m", "gunicorn", "--bind", f"{host}:{port}", "--threads", "4", "--preload"]
        quiet = ["--log-level", "warning", "--no-control-socket"]
        os.execv(sys.executable, [sys.executable, *gunicorn, *quiet, "intercoder.wsgi"])
