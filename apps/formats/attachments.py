"""Files that stay beside a run and are not read: their names, and their secrets."""

import codecs
import gzip
import html
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache

from apps.formats.gzipped import GZIP_MAGIC, gunzip, too_large
from apps.formats.model import Limits
from apps.formats.secrets import scrub
from apps.formats.source import Source
from apps.inputs.errors import InputError, located, quote
from apps.inputs.secrets import MASK, find_secrets, masked, without
from apps.inputs.validation import clean_name

# As for git, a file is text unless it has a NUL this early.
_SNIFFED_BYTES = 8000
_MARKUP = re.compile(r"\s*<(?:[?!]|svg\b|html\b)", re.IGNORECASE)
# The text after a tag, or an attribute's value, that is long enough to hold a secret.
_MARKUP_TEXT = re.compile(r"""(?<=>)[^<>]{6,}+|(?<==")[^<>"]{6,}+|(?<==')[^<>']{6,}+""")


def read_attachments(files: Sequence[Source], limits: Limits, known: Collection[str] = ()) -> list[Source]:
    """As they are stored: text is masked as a log is, also within gzip."""
    ready: dict[str, Source] = {}
    room = limits.body_bytes
    for file in files:
        name = _checked_name(file.name, limits)
        if name in ready:
            raise InputError(f"two attachments are named {quote(name)}; give each a name of its own")
        with located(quote(name)):
            zipped = _is_gzipped_text(file.data)
            plain = gunzip(file.data, room) if zipped else file.data
            if (room := room - len(plain)) < 0:
                raise too_large("decompressed, what is attached", limits.body_bytes, "attach less")
            clean = _masked_text(plain, known) if is_text(plain) else plain
        changed = gzip.compress(clean, 6, mtime=0) if zipped and clean != plain else clean
        ready[name] = Source(file.data if clean == plain else changed, name)
    return list(ready.values())


def is_text(data: bytes) -> bool:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    return b"\0" not in data[:_SNIFFED_BYTES] and not data.startswith((b"%PDF-", GZIP_MAGIC))


def _masked_text(data: bytes, known: Collection[str]) -> bytes:
    source = Source(data)
    clean = scrub(source, known).data
    if clean == data or not _MARKUP.match(source.text):
        return clean
    return _masked_markup(data.decode(source.encoding, "replace"), known).encode(source.encoding, "replace")


def _masked_markup(markup: str, known: Collection[str]) -> str:
    """In a log a secret may run to the end of its line. Here it must end at a tag, or the picture breaks."""

    @cache
    def masked_text(escaped: str) -> str:
        text = html.unescape(escaped)
        clean = masked(text)
        return escaped if clean == text else clean if escaped == text else html.escape(clean)

    data = _MARKUP_TEXT.sub(lambda found: masked_text(found[0]), markup).encode()
    # Those that only a tag's or an attribute's name gives away, and those within scripts.
    spans = filter(None, find_secrets(data, cells=False))
    left = [(start, end) for start, end in spans if not data.startswith(MASK.encode(), start)]
    cut = [(start, edge if (edge := data.find(b"<", start, end)) > start else end) for start, end in left]
    clean = without(data, cut).decode(errors="replace")
    for secret in known:
        clean = clean.replace(secret, MASK)
    return clean


def _is_gzipped_text(data: bytes) -> bool:
    with suppress(InputError):
        return data.startswith(GZIP_MAGIC) and is_text(gunzip(data, _SNIFFED_BYTES))
    return False


def _checked_name(text: str, limits: Limits) -> str:
    name = masked(clean_name(text, "the attachment's name", limits.name_chars))
    if "/" in name or "\\" in name or name in ("", ".", ".."):
        raise InputError(f"{quote(name)} can't name an attachment; choose a name with a word and no slash")
    return name
