"""A stand-in for Prolific on loopback: it publishes its key, signs links and takes people back."""

import threading
import time
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

import jwt

from tests.annotation.accounts.provider import Handler, Provider

WORKSPACE, STUDY = "f" * 24, "5" * 24


def ids_of(number):
    return {"PROLIFIC_PID": f"a{number:023x}", "STUDY_ID": STUDY, "SESSION_ID": f"b{number:023x}"}


class StandInHandler(Handler):
    def do_GET(self):
        address = urlsplit(self.path)
        if address.path == "/submissions/complete":
            self.server.codes.append(dict(parse_qsl(address.query))["cc"])
            return self.reply({})
        self.server.key_requests += address.path == "/jwks_uri"
        return super().do_GET()


class StandIn(Provider):
    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = StandInHandler
        self.codes, self.key_requests = [], 0
        self.keys_address = f"http://127.0.0.1:{self.server_port}/jwks_uri"
        self.exit_address = f"{self.url}/submissions/complete?cc={{code}}"

    def signed(self, address, number, *, key=None, algorithm="RS256", kid="1", **changed):
        """Return the query with which this participant arrives at the study's address."""
        ids = ids_of(number)
        claims = {
            "iss": "https://www.prolific.com",
            "aud": address,
            "sub": ids["SESSION_ID"],
            "exp": int(time.time()) + 120,
            "prolific": ids | {"workspace_id": WORKSPACE},
        }
        claims = {name: value for name, value in (claims | changed).items() if value is not None}
        key = None if algorithm == "none" else key or self.key
        return ids | {"prolific_token": jwt.encode(claims, key, algorithm, {"kid": kid})}


@contextmanager
def running_stand_in():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
