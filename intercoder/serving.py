"""The one-machine installation: waitress in this process, and a Celery worker as its child."""

import ipaddress
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection

from annotation import installation
from annotation.errors import InputError
from annotation.jobs.processes import start_worker
from annotation.jobs.wanting import new_work

# So that a stream of saves does not wake the worker for each.
WAKING_GAP_SECONDS = 0.05


def serve(*, host: str, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until stopped. `on_ready` gets the address, once the database can be used."""
    with installation.only_server(), _listen(host, port) as listener:
        installation.prepare()
        _import_rest_framework_without_extras()
        address = _address(host, listener.getsockname()[1])
        server = waitress.create_server(
            get_wsgi_application(),
            sockets=[listener],
            threads=8,
            connection_limit=1_000,
            asyncore_use_poll=True,
            # Django reads the proxy's headers, and only where INTERCODER_URL says there is one.
            clear_untrusted_proxy_headers=False,
        )
        on_ready(address)
        sys.stdout.flush()
        connection.close()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        threading.Thread(target=_keep_worker_running, daemon=True).start()
        server.run()


def _import_rest_framework_without_extras() -> None:
    """It loads these if it can, for features that we do not use: a fifth of the time to start."""
    hidden = [name for name in ("django.contrib.postgres", "requests") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    import_module("rest_framework.compat")
    for name in hidden:
        del sys.modules[name]


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host} port {port} ({error}).") from None


def _address(host: str, port: int) -> str:
    """The address to print. Off this machine, people may use any of its names."""
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        ip = None
    name = (
        socket.gethostname() if ip and ip.is_unspecified else f"[{host}]" if ":" in host else host
    )
    on_loopback = ip.is_loopback if ip else host == "localhost"
    settings.ALLOWED_HOSTS.append(name if on_loopback or settings.PUBLIC_URL else "*")
    return settings.PUBLIC_URL or f"http://{name}:{port}"


def _keep_worker_running() -> None:
    """It is told of new work from this thread, so that no request can wait for it."""
    while True:
        with start_worker("--of-serve") as worker, suppress(OSError):
            assert worker.stdin
            while worker.poll() is None:
                if new_work.wait(1):
                    new_work.clear()
                    os.write(worker.stdin.fileno(), b"\n")
                    time.sleep(WAKING_GAP_SECONDS)
        time.sleep(1)
