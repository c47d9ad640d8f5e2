"""One uploaded file, as bytes and as text."""

import codecs
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Source:
    data: bytes
    name: str = ""

    @property
    def is_zip(self) -> bool:
        """As a workbook is."""
        return self.data.startswith(b"PK\x03\x04")

    @cached_property
    def encoding(self) -> str:
        if self.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return "utf-16"
        try:
            self.data.decode()
        except UnicodeDecodeError:
            return "cp1252"
        return "utf-8-sig"

    @cached_property
    def text(self) -> str:
        """The file decoded, with every line ending as a line feed."""
        text = self.data.decode(self.encoding, "replace")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
