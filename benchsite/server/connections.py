"""The listening socket, and the limits on each connection to it."""

import asyncio
import errno
import socket
import string
import time
from urllib.parse import quote_from_bytes

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

# A client that sends or reads nothing for this long loses its connection.
STALL_SECONDS = 60
# For a request's line and headers together. Tags and filters travel in the query string.
HEAD_BYTES = 64 * 1024
# The processes of a server that was killed hold its port until they notice.
RELEASE_SECONDS = 3
# At shutdown, a connection that was just accepted gets this long to send its request.
LAST_REQUEST_SECONDS = 1


def listen(host: str, port: int) -> socket.socket:
    listener = _bind(host, port)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        # Accepted connections inherit it, and Linux then ends those whose client has stopped reading.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALL_SECONDS * 1000)
    # They inherit this too. An answer's body would otherwise wait for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _bind(host: str, port: int) -> socket.socket:
    deadline = time.monotonic() + RELEASE_SECONDS
    while True:
        try:
            return socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > deadline:
                raise
            time.sleep(0.1)


class Connection(H11Protocol):
    """uvicorn's connection, which by itself would wait for a request's headers for ever."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_request()

    def on_response_complete(self) -> None:
        self._deadline.cancel()
        self._expect_request()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._deadline.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self.conn.their_state is h11.IDLE and b"\n" not in self.conn.trailing_data[0]:
            # curl sends `?hardware=größe` as it was typed, which HTTP does not allow.
            line, newline, rest = data.partition(b"\n")
            data = quote_from_bytes(line, safe=string.printable).encode() + newline + rest
        super().data_received(data)

    def shutdown(self) -> None:
        if self.cycle is None:
            self.loop.call_later(LAST_REQUEST_SECONDS, super().shutdown)
        else:
            super().shutdown()

    def _expect_request(self) -> None:
        self._deadline = self.loop.call_later(STALL_SECONDS, self._close_if_idle)

    def _close_if_idle(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()
