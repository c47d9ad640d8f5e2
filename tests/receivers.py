"""An HTTP server on a free loopback port that records what it is sent."""

import json
import ssl
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Received:
    method: str
    path: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Received(self.command, self.path, self.headers, body)
        self.server.requests.append(request)
        answer = self.server.answers.pop(0) if self.server.answers else self.server.answer(request)
        if callable(answer):
            answer = answer(self.wfile)
        if answer:
            self.reply(*answer if isinstance(answer, tuple) else [answer])

    do_GET = do_PATCH = do_POST  # noqa: N815

    def reply(self, status, body=b"", headers=None):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    """Gives each of `answers` in turn, then what `answer` returns.

    An answer is a status, (status, body, headers), or a function of the connection that may return one.
    """

    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.answers, self.connections = [], [], 0
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/hook/path-is-secret"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def answer(self, request):
        return 200

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def handle_error(self, request, client_address):
        """A client that hangs up is what several tests are after."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
