"""Offers a WSGI application to an ASGI server, and gives it a thread only while there is work for one."""

import asyncio
import io
import logging
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any, cast
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIApplication, WSGIEnvironment

from asgiref.typing import ASGIReceiveCallable, ASGISendCallable, HTTPScope

from benchsite.server.capacity import Capacity, Turn
from benchsite.server.connections import STALL_SECONDS
from benchsite.server.refusals import NO_ROOM, REFUSAL, STALLED, RefusedError, too_large
from benchsite.server.spool import DISK_BYTES, DiskBudget, Spool

logger = logging.getLogger(__name__)

# An answer is passed on in blocks of about this size, however the view cuts it.
BLOCK_BYTES = 64 * 1024
# Closing on a client that is still sending would lose it the refusal, so its body is read for this long.
LINGER_SECONDS = 10


class Gateway:
    def __init__(self, application: WSGIApplication, host: str, threads: int, max_body_bytes: int) -> None:
        """`host` is the address that the server is bound to."""
        self._application, self._host, self._max_body_bytes = application, host, max_body_bytes
        self._capacity = Capacity(threads)
        self._threads = ThreadPoolExecutor(self._capacity.threads, thread_name_prefix="request")
        self._disk = DiskBudget(DISK_BYTES)

    async def __call__(self, scope: HTTPScope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        environ = _environ(scope, self._host)
        with Spool(self._disk) as body, Spool(self._disk) as blocks, suppress(ConnectionAbortedError):
            answer = _Answer(blocks)
            sending = asyncio.create_task(answer.send_to(send))
            watching = None
            try:
                try:
                    await self._read(environ, receive, body)
                    # All that can come now is word that the client has left.
                    watching = asyncio.ensure_future(receive())
                    watching.add_done_callback(answer.abandon)
                    await self._take_turn(environ, body, answer)
                except RefusedError as refused:
                    environ[REFUSAL] = refused.refusal
                    await self._call(environ, Spool(self._disk), answer)
                await sending
                if not watching:
                    await _discard_body(receive)
                await send({"type": "http.response.body", "body": b"", "more_body": False})
            finally:
                sending.cancel()
                if watching:
                    watching.cancel()

    async def _read(self, environ: WSGIEnvironment, receive: ASGIReceiveCallable, body: Spool) -> None:
        size, more = 0, True
        while more and max(size, int(environ.get("CONTENT_LENGTH", 0))) <= self._max_body_bytes:
            try:
                async with asyncio.timeout(STALL_SECONDS):
                    message = await receive()
            except TimeoutError:
                raise RefusedError(STALLED) from None
            if message["type"] != "http.request":
                raise ConnectionAbortedError
            size, more = size + len(message["body"]), message["more_body"]
            try:
                body.put(message["body"])
            except OSError as error:
                logger.warning("A request's body could not be kept: %s", error)
                raise RefusedError(NO_ROOM) from None
        if more or size > self._max_body_bytes:
            raise RefusedError(too_large(self._max_body_bytes))

    async def _take_turn(self, environ: WSGIEnvironment, body: Spool, answer: "_Answer") -> None:
        async with self._capacity.turn(environ) as turn:
            if turn.share and answer.abandoned:
                raise ConnectionAbortedError
            answer.turn = turn
            try:
                await self._call(environ, body, answer)
            finally:
                answer.turn = None

    async def _call(self, environ: WSGIEnvironment, body: Spool, answer: "_Answer") -> None:
        loop = asyncio.get_running_loop()
        await loop.run_in_executor(self._threads, answer.produce, self._application, environ, body)
        answer.finish()


class _Answer:
    """A thread produces it as fast as it can, and the event loop sends it as fast as the client reads."""

    def __init__(self, blocks: Spool) -> None:
        self._blocks, self._loop, self._news = blocks, asyncio.get_running_loop(), asyncio.Event()
        self._complete = self._streamed = self.abandoned = False
        self.turn: Turn | None = None

    def produce(self, application: WSGIApplication, environ: WSGIEnvironment, body: Spool) -> None:
        """All in one thread, since an iterator may use that thread's connection to the database."""
        content = b"".join(iter(body.take, b""))
        environ.update({"wsgi.input": io.BytesIO(content), "CONTENT_LENGTH": str(len(content))})
        pending = bytearray()
        with closing(cast(Any, application(environ, self._start))) as response:
            self._streamed = response.streaming
            for chunk in () if environ["REQUEST_METHOD"] == "HEAD" else response:
                pending += chunk
                while len(pending) > BLOCK_BYTES:
                    if self.abandoned or self._blocks.closed:
                        return
                    self._blocks.put_or_wait(bytes(pending[:BLOCK_BYTES]))
                    del pending[:BLOCK_BYTES]
                    self._loop.call_soon_threadsafe(self._news.set)
        self._blocks.put_or_wait(bytes(pending))

    def _start(self, status: str, headers: list[tuple[str, str]], exc_info: object = None) -> Any:
        self._status = int(status[:3])
        self._headers = [(name.encode("ascii"), value.strip().encode("latin-1")) for name, value in headers]

    def finish(self) -> None:
        self._complete = True
        self._news.set()

    def abandon(self, _: object) -> None:
        self.abandoned = True

    async def send_to(self, send: ASGISendCallable) -> None:
        await self._news.wait()
        if self._streamed and self.turn:
            await self.turn.move_to_downloads()
        await send(
            {
                "type": "http.response.start",
                "status": self._status,
                "headers": self._headers,
                "trailers": False,
            }
        )
        while (block := self._blocks.take()) or not self._complete:
            if block:
                await send({"type": "http.response.body", "body": block, "more_body": True})
            else:
                self._news.clear()
                await self._news.wait()


async def _discard_body(receive: ASGIReceiveCallable) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(LINGER_SECONDS):
            while (await receive()).get("more_body"):
                pass


def _environ(scope: HTTPScope, host: str) -> WSGIEnvironment:
    environ: WSGIEnvironment = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(scope["server"][1]) if scope["server"] else "",
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0] if scope["client"] else "",
        "wsgi.url_scheme": "http",
        "wsgi.errors": sys.stderr,
    }
    for name, value in scope["headers"]:
        # A client's X_Forwarded_For would pass for the proxy's X-Forwarded-For.
        if b"_" not in name:
            key, text = name.decode().upper().replace("-", "_"), value.decode("latin-1")
            key = key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"
            joint = "; " if key == "HTTP_COOKIE" else ","
            environ[key] = environ[key] + joint + text if key in environ else text
    return environ
