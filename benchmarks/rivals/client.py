"""One small HTTP client for every tool, so that its own cost is the same for each."""

import http.client
import json
from http.cookies import SimpleCookie
from typing import Any
from urllib.parse import urlencode


class RequestError(Exception):
    pass


class Client:
    """A new connection for each request: keep-alive slows Label Studio, and would flatter us."""

    def __init__(self, port: int, **headers: str) -> None:
        self.port = port
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.cookies: dict[str, str] = {}

    def get(self, path: str) -> bytes:
        return self.request("GET", path)

    def post(self, path: str, data: Any = None) -> Any:
        reply = self.request("POST", path, json.dumps(data or {}), "application/json")
        return json.loads(reply) if reply[:1] in (b"{", b"[") else reply

    def sending(self, **headers: str) -> "Client":
        """The same session, with more headers."""
        other = Client(self.port, **self.headers | headers)
        other.cookies = self.cookies
        return other

    def post_form(self, path: str, **fields: str) -> bytes:
        return self.request("POST", path, urlencode(fields), "application/x-www-form-urlencoded")

    def request(self, method: str, path: str, body: str | None = None, kind: str = "") -> bytes:
        headers = self.headers | ({"Content-Type": kind} if kind else {})
        if self.cookies:
            headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        try:
            connection.request(method, path, body and body.encode(), headers)
            reply = connection.getresponse()
            content = reply.read()
        finally:
            connection.close()
        for header in reply.headers.get_all("Set-Cookie", []):
            self.cookies |= {name: one.coded_value for name, one in SimpleCookie(header).items()}
        if reply.status >= 400:
            raise RequestError(f"{method} {path}: {reply.status} {content[:300]!r}")
        return content
