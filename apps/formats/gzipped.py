"""Expands gzip data, no further than a limit."""

import gzip
import io
import zlib

from apps.inputs.errors import InputError, TooLargeError

GZIP_MAGIC = b"\x1f\x8b"


def gunzip(data: bytes, room: int) -> bytes:
    """At most one byte more than `room`, which shows that the whole is too large."""
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(room + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"the gzip data is damaged or cut off ({error})") from None


def too_large(what: str, limit: int, advice: str = "split it") -> TooLargeError:
    return TooLargeError(f"{what} is over the limit of {limit:,} bytes ({limit / 2**20:g} MiB); {advice}")
