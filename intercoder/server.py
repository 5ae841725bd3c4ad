"""The one-machine installation: waitress in this process, and a Celery worker as its child."""

import ipaddress
import signal
import socket
import sys
import threading
from collections.abc import Callable

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection

from annotation.db import disk, installation
from annotation.errors import InputError
from annotation.jobs.processes import keep_worker_running
from intercoder.connections import Server


def serve(*, host: str, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until stopped. `on_ready` gets the address, once the database can be used."""
    with installation.only_server(), _listen(host, port) as listener:
        installation.prepare()
        disk.finish_deletions()
        address = _address(host, listener.getsockname()[1])
        server = Server(
            get_wsgi_application(),
            listener,
            threads=8,
            # Django reads the proxy's headers, and only where INTERCODER_URL says there is one.
            clear_untrusted_proxy_headers=False,
        )
        on_ready(address)
        sys.stdout.flush()
        connection.close()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        threading.Thread(target=keep_worker_running, daemon=True).start()
        server.run()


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
