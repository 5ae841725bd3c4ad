"""A server on loopback that speaks the chat protocol, and behaves as a test tells it to."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    headers: dict
    body: dict

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def data(self):
        return json.loads(self.body["messages"][-1]["content"])

    @property
    def text(self):
        return self.data["item"]["text"]


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


# It sends a space now and then, and never a reply.
HANG = Response(None)


def completion(content, *, finish="stop", prompt_tokens=100, **message):
    text = json.dumps(content) if isinstance(content, dict) else content
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": text} | message}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 10}
    return Response(
        {"model": "stand-in-1", "system_fingerprint": "fp", "choices": [choice], "usage": usage}
    )


def error(status, message, headers=None, **details):
    return Response({"error": {"message": message} | details}, status, headers or {})


def by_keyword(call):
    """Label a text "Rain" if it has that word, and otherwise "Sun"."""
    label = "Rain" if "rain" in call.text else "Sun"
    return completion({"reason": f"Because of {call.text}", "label": label})


class StandIn(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, respond=by_keyword):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond, self.calls, self.closed = respond, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def texts(self):
        return [call.text for call in self.calls]

    def __exit__(self, *_):
        self.closed.set()
        self.shutdown()
        self.socket.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        """A caller may be killed in the middle of a request."""
        with suppress(ConnectionError, json.JSONDecodeError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call({name.lower(): value for name, value in self.headers.items()}, body)
        self.server.calls.append(call)
        is_known = self.path == "/v1/chat/completions"
        response = self.server.respond(call) if is_known else Response("Not found", 404)
        content = response.body if isinstance(response.body, str) else json.dumps(response.body)
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.send_header(
            "Content-Length", str(10**6 if response is HANG else len(content.encode()))
        )
        self.end_headers()
        while response is HANG and not self.server.closed.wait(0.05):
            self.wfile.write(b" ")
        self.wfile.write(content.encode())

    def log_message(self, *_):
        pass
