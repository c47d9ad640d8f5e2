"""Bytes on their way between a client and a thread, of which either may be the slower."""

import errno
import os
import tempfile
from collections import deque
from threading import Condition, Lock
from typing import IO, Self

# Most uploads and pages are smaller, and never touch the disk.
MEMORY_BYTES = 256 * 1024
# For all the spools of a process, so that clients who never finish can't fill the disk.
DISK_BYTES = 2**30


class DiskBudget:
    def __init__(self, size: int) -> None:
        self._left, self._lock = size, Lock()

    def take(self, size: int) -> None:
        with self._lock:
            if size > self._left:
                raise OSError(errno.EDQUOT, "Too many large transfers are under way")
            self._left -= size

    def give_back(self, size: int) -> None:
        with self._lock:
            self._left += size


class Spool:
    """A queue of blocks. Those that don't fit in memory wait in a temporary file."""

    def __init__(self, budget: DiskBudget) -> None:
        self._budget = budget
        # A block, or the size of the next one in the file.
        self._blocks: deque[bytes | int] = deque()
        self._file: IO[bytes] | None = None
        self._in_memory = self._written = self._read = 0
        self._changed = Condition()
        self.closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self.closed = True
            self._blocks.clear()
            self._drop_file()
            self._changed.notify()

    def put(self, block: bytes) -> None:
        """Raises OSError where there is no room. An empty spool always has some."""
        with self._changed:
            if self.closed or not block:
                return
            if self._blocks and self._in_memory + len(block) > MEMORY_BYTES:
                self._write(block)
                self._blocks.append(len(block))
            else:
                self._in_memory += len(block)
                self._blocks.append(block)

    def put_or_wait(self, block: bytes) -> None:
        """Where there is no room, wait for the reader to catch up."""
        with self._changed:
            try:
                self.put(block)
            except OSError:
                self._changed.wait_for(lambda: not self._blocks)
                self.put(block)

    def take(self) -> bytes:
        """The oldest block, or nothing."""
        with self._changed:
            block = self._blocks.popleft() if self._blocks else b""
            if isinstance(block, bytes):
                self._in_memory -= len(block)
            else:
                assert self._file
                block = os.pread(self._file.fileno(), block, self._read)
                self._read += len(block)
            if not self._blocks:
                self._drop_file()
                self._changed.notify()
            return block

    def _write(self, block: bytes) -> None:
        self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._budget.take(len(block))
        try:
            if os.pwrite(self._file.fileno(), block, self._written) < len(block):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        except OSError:
            self._budget.give_back(len(block))
            raise
        self._written += len(block)

    def _drop_file(self) -> None:
        if self._file:
            self._file.close()
            self._budget.give_back(self._written)
            self._file, self._written, self._read = None, 0, 0
