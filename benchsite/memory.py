"""Keeps a long-lived process small and its garbage collector quick."""

import gc
import logging
import mmap
import os
import signal
import time
from pathlib import Path

logger = logging.getLogger(__name__)

# A large upload makes some hundred thousand objects that all live until it ends. By default the collector
# would walk them again after every 700.
GC_THRESHOLDS = (50_000, 20, 20)
# Python keeps much of the memory that a large upload took, so a process that has grown past this is replaced.
MAX_IDLE_BYTES = 148_000_000
# Where a process starts out near that size, replacing it gains nothing until it has grown this much.
MIN_GROWTH_BYTES = 10_000_000
CHECK_SECONDS = 3.0
# A process that used less than this share of a core since the last check is idle.
IDLE_SHARE = 0.02


def prepare_to_fork() -> None:
    """Hide what is loaded from the collector, so that it is never walked and its pages stay shared."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(*GC_THRESHOLDS)


def resident_bytes() -> int:
    """Zero where the system does not say."""
    statm = Path("/proc/self/statm")
    return int(statm.read_text().split()[1]) * mmap.PAGESIZE if statm.exists() else 0


def size_limit() -> int:
    """For the processes that this one forks."""
    return max(MAX_IDLE_BYTES, resident_bytes() + MIN_GROWTH_BYTES)


class Renewal:
    """Ends a web process gracefully once it is both large and idle. Its parent forks a fresh one."""

    def __init__(self) -> None:
        self.requests_under_way: set[object] = set()
        self._limit = size_limit()
        self._cpu_seconds = 0.0

    def check(self) -> float:
        before, self._cpu_seconds = self._cpu_seconds, time.process_time()
        is_idle = not self.requests_under_way and self._cpu_seconds - before < IDLE_SHARE * CHECK_SECONDS
        if is_idle and resident_bytes() > self._limit:
            logger.info("Replacing this process, to give back the memory that it took")
            os.kill(os.getpid(), signal.SIGTERM)
        return CHECK_SECONDS
