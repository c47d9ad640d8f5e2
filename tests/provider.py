"""A small OpenID Connect provider on loopback, which signs in whoever comes as `claims`."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, unquote_plus, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT_ID, CLIENT_SECRET = "urn:benchsite", "se+cr%41t: é/="


def new_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


KEY = new_key()


class Provider(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        # A path of its own, as ports are reused and discovery is remembered.
        self.issuer = f"http://127.0.0.1:{self.server_port}/{secrets.token_hex(4)}"
        self.claims = {"sub": "1", "preferred_username": "Ada"}
        self.signing_key = KEY
        self.is_down = False
        self.asked = {}


@contextmanager
def running_provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, issuer = urlsplit(self.path), self.server.issuer
        match url.path.rpartition("/")[2]:
            case "openid-configuration":
                names = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
                self._answer({"issuer": issuer} | {name: f"{issuer}/{name}" for name in names})
            case "jwks_uri":
                key = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
                self._answer({"keys": [key | {"kid": "one"}]})
            case "userinfo_endpoint":
                self._answer({"sub": self.server.claims["sub"], "email": "from-userinfo@example.com"})
            case "authorization_endpoint":
                asked = self.server.asked = dict(parse_qsl(url.query))
                back = urlencode({"code": "code", "state": asked["state"]})
                self._answer({}, 302, Location=f"{asked['redirect_uri']}?{back}")

    def do_POST(self):
        provider, now = self.server, int(time.time())
        given = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        challenge = base64.urlsafe_b64encode(hashlib.sha256(given["code_verifier"].encode()).digest())
        client = base64.b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode()
        if (*map(unquote_plus, client.split(":", 1)), challenge.decode()) != (
            CLIENT_ID,
            CLIENT_SECRET,
            provider.asked["code_challenge"] + "=",
        ):
            self._answer({"error": "invalid_grant"}, 400)
            return
        claims = {"iss": provider.issuer, "aud": CLIENT_ID, "exp": now + 60, "nonce": provider.asked["nonce"]}
        token = jwt.encode(claims | provider.claims, provider.signing_key, "RS256", {"kid": "one"})
        self._answer({"id_token": token, "access_token": "access"})

    def _answer(self, body, status=200, **headers):
        self.send_response(503 if self.server.is_down else status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass
