"""Threads that repeat a step of work."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event, Thread

from django.db import connection

from apps.worker.outages import is_outage

logger = logging.getLogger(__name__)

# After a step that failed: soon enough not to be noticed, seldom enough not to flood the log.
RETRY_SECONDS = 2.0
# What is still under way after this long at shutdown stays pending in the database.
STOP_SECONDS = 5.0


@contextmanager
def unit_of_work(name: str) -> Iterator[None]:
    """Log what goes wrong rather than raise it, and drop a connection to the database that broke."""
    try:
        yield
    except Exception as error:
        if is_outage(error):
            logger.warning("%s waits for the database: %s", name, error)
        else:
            logger.exception("%s failed", name)
    finally:
        connection.close_if_unusable_or_obsolete()


def join_all(threads: Iterable[Thread]) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))


@dataclass(frozen=True)
class Loop:
    name: str
    # Does some work, and returns the seconds until it is due again.
    step: Callable[[], float]
    # Makes it due now.
    wanted: Event = field(default_factory=Event)
    # Called once, after the last step.
    finish: Callable[[], None] = lambda: None


class Crew:
    """Runs each loop in a thread of its own."""

    def __init__(self, *loops: Loop) -> None:
        self._loops = loops
        self._threads: list[Thread] = []
        self._stopping = Event()

    def start(self) -> None:
        for loop in self._loops:
            thread = Thread(target=self._repeat, args=[loop], name=loop.name, daemon=True)
            thread.start()
            self._threads.append(thread)

    def stop(self) -> None:
        """Let the steps under way finish."""
        if not self._threads:
            return
        self._stopping.set()
        for loop in self._loops:
            loop.wanted.set()
        join_all(self._threads)

    def _repeat(self, loop: Loop) -> None:
        # Cleared before the step, so that a call during the step brings another.
        loop.wanted.clear()
        while not self._stopping.is_set():
            pause = RETRY_SECONDS
            with unit_of_work(loop.name):
                pause = loop.step()
            loop.wanted.wait(pause)
            loop.wanted.clear()
        loop.finish()
        connection.close()
