"""What an export adds and an upload removes, such as the apostrophe that keeps text from being a formula."""

import unicodedata

# Starts the header of a column that a chart worked out from the others. An upload passes over it.
SHOWN = "shown."
_RISKY = ("=", "+", "-", "@", "\t", "\r", "'")


def escape(text: str) -> str:
    return f"'{text}" if text.startswith(_RISKY) else text


def unescape(cell: str) -> str:
    """The text that was escaped, with each accent in one character however it was saved."""
    escaped = cell.startswith("'") and cell.startswith(_RISKY, 1)
    return unicodedata.normalize("NFC", cell[1:] if escaped else cell)
