"""Shares a process's threads, so that readers never keep out an upload or a probe."""

import asyncio
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import ExitStack, asynccontextmanager

from django.conf import settings

from benchsite.server.refusals import BUSY, RefusedError

# A read that gets no thread in this time is refused. A page of 50 embedded charts is served well within it.
WAIT_SECONDS = 10
# Reads that may wait for one share. More would hardly be reached in time, so they are refused at once.
MAX_WAITING = 64
# Threads beyond WEB_THREADS for streamed answers, which may take minutes.
DOWNLOAD_THREADS = 2
# The addresses whose cost can grow with a project's data.
_DATA_PAGES = ("/p/", "/api/")
# A study's report may draw pictures for most of a minute, and a process draws only one at a time.
_REPORT = re.compile("/studies/[^/]+/report/?$")


class Share:
    """So many threads, and a queue for them."""

    def __init__(self, threads: int) -> None:
        self.free = asyncio.Semaphore(max(1, threads))
        self._waiting = 0

    async def acquire(self) -> None:
        if self._waiting >= MAX_WAITING:
            raise RefusedError(BUSY)
        self._waiting += 1
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                await self.free.acquire()
        except TimeoutError:
            raise RefusedError(BUSY) from None
        finally:
            self._waiting -= 1


class Turn:
    """A request's place in a share. Writes and probes need none."""

    def __init__(self, share: Share | None, downloads: Share) -> None:
        self.share, self._downloads = share, downloads

    def release(self) -> None:
        if self.share:
            self.share.free.release()

    async def move_to_downloads(self) -> None:
        """Let other reads pass a long answer, if a thread for downloads is free."""
        if self.share and not self._downloads.free.locked():
            await self._downloads.free.acquire()
            self.share.free.release()
            self.share = self._downloads


class Capacity:
    """Reads with credentials get half of the threads and strangers' reads a quarter. The rest stay free."""

    def __init__(self, threads: int) -> None:
        self.threads = threads + DOWNLOAD_THREADS
        self._members, self._strangers = Share(threads // 2), Share(threads // 4)
        self._downloads = Share(DOWNLOAD_THREADS)
        # Reports take one thread of a share, and wait for it without holding another.
        self._reports = {self._members: Share(1), self._strangers: Share(1)}

    @asynccontextmanager
    async def turn(self, environ: Mapping[str, str]) -> AsyncIterator[Turn]:
        turn = Turn(self._share_of(environ), self._downloads)
        with ExitStack() as held:
            if turn.share and _REPORT.search(environ["PATH_INFO"]):
                reports = self._reports[turn.share]
                await reports.acquire()
                held.callback(reports.free.release)
            if turn.share:
                await turn.share.acquire()
                held.callback(turn.release)
            yield turn

    def _share_of(self, environ: Mapping[str, str]) -> Share | None:
        path = environ["PATH_INFO"]
        if environ["REQUEST_METHOD"] not in ("GET", "HEAD") or not (
            path == "/" or path.startswith(_DATA_PAGES)
        ):
            return None
        # Checking credentials takes a thread. False ones gain only a place in the other queue.
        has_session = settings.SESSION_COOKIE_NAME in environ.get("HTTP_COOKIE", "")
        return self._members if has_session or "HTTP_AUTHORIZATION" in environ else self._strangers
