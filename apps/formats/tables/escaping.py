"""The apostrophe that keeps a spreadsheet from running a user's text as a formula."""

import unicodedata

_RISKY = ("=", "+", "-", "@", "\t", "\r", "'")


def escape(text: str) -> str:
    return f"'{text}" if text.startswith(_RISKY) else text


def unescape(cell: str) -> str:
    """The text that was escaped, with each accent in one character however it was saved."""
    escaped = cell.startswith("'") and cell.startswith(_RISKY, 1)
    return unicodedata.normalize("NFC", cell[1:] if escaped else cell)
