"""Keeps a browser's last requests away from the emptying of the database."""

import threading
from contextlib import closing

from tests.installation import PATIENCE


class Gate:
    """A WSGI application in front of another. While it is shut, every address is a blank page."""

    def __init__(self, application):
        self.application = application
        self._is_open, self._inside = True, 0
        self._change = threading.Condition()

    def open(self):
        self._is_open = True

    def shut(self):
        """Admit no more requests, and wait for those that are inside."""
        with self._change:
            self._is_open = False
            self._change.wait_for(lambda: not self._inside, PATIENCE)

    def __call__(self, environ, start_response):
        with self._change:
            admitted = self._is_open
            self._inside += admitted
        if not admitted:
            headers = [("Content-Type", "text/html"), ("Content-Length", "1")]
            start_response("503 Service Unavailable", headers)
            # Chromium shows an error page of its own for an empty reply.
            yield b" "
            return
        try:
            with closing(self.application(environ, start_response)) as reply:
                yield from reply
        finally:
            with self._change:
                self._inside -= 1
                self._change.notify_all()
