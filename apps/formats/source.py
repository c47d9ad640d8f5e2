"""One uploaded file, as bytes and as text."""

import codecs
import math
from dataclasses import dataclass
from functools import cached_property

from charset_normalizer import from_bytes

# By preference. Nearly any bytes are valid Windows-1252, and a few figures give no hint of a language.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@dataclass(frozen=True)
class Source:
    data: bytes
    name: str = ""

    @property
    def is_zip(self) -> bool:
        """As a workbook is."""
        return self.data.startswith(b"PK\x03\x04")

    @property
    def is_binary(self) -> bool:
        """A zip file, or a compound file such as an .xls workbook."""
        return self.is_zip or self.data.startswith(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")

    @cached_property
    def encoding(self) -> str:
        """As Python names it. A log full of control characters is still text, so no mess is too much."""
        matches = from_bytes(self.data, cp_isolation=_ENCODINGS, threshold=math.inf)
        return codecs.lookup(
            min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")
        ).name

    @cached_property
    def text(self) -> str:
        """The file decoded, with every line ending as a line feed."""
        text = self.data.decode(self.encoding, "replace").removeprefix("\ufeff")
        return text.replace("\r\n", "\n").replace("\r", "\n")
