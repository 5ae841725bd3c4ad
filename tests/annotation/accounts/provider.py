"""A small OpenID Connect provider on loopback. Whoever `claims` describes is signed in to it."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT_ID, CLIENT_SECRET = "intercoder", "test-secret"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        # By another name than the product's, so that the browser takes it for another site.
        self.url = f"http://localhost:{self.server_port}"
        self.key = rsa.generate_private_key(65537, 2048)
        self.claims, self.audience, self.grants = None, CLIENT_ID, {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, provider = urlsplit(self.path), self.server
        query = dict(parse_qsl(address.query))
        if address.path == "/.well-known/openid-configuration":
            names = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
            self.reply(
                {"issuer": provider.url} | {name: f"{provider.url}/{name}" for name in names}
            )
        elif address.path == "/authorization_endpoint":
            code = secrets.token_hex()
            provider.grants[code] = query["code_challenge"], provider.claims
            outcome = {"code": code} if provider.claims else {"error": "access_denied"}
            back = f"{query['redirect_uri']}?{urlencode(outcome | {'state': query['state']})}"
            self.reply({}, 302, Location=back)
        elif address.path == "/userinfo_endpoint":
            self.reply(provider.grants.pop(self.headers["Authorization"].split()[1])[1])
        elif address.path == "/jwks_uri":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(provider.key.public_key(), as_dict=True)
            self.reply({"keys": [key | {"kid": "1"}]})
        else:
            self.reply({}, 404)

    def do_POST(self):
        provider = self.server
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        challenge, claims = provider.grants[sent["code"]]
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest())
        if sent["client_secret"] != CLIENT_SECRET or proof.decode().rstrip("=") != challenge:
            return self.reply({"error": "invalid_grant"}, 400)
        about = {"iss": provider.url, "aud": provider.audience, "exp": int(time.time()) + 300}
        id_token = jwt.encode(claims | about, provider.key, "RS256", {"kid": "1"})
        return self.reply({"access_token": sent["code"], "id_token": id_token})

    def reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def running_provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.02], daemon=True).start()
        yield provider
        provider.shutdown()
