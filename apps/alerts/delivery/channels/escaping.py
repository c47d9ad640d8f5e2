"""Keeps users' text from acting in programs that link, mention or format whatever looks the part.

Chat services have no escape that they all honour, so the patterns are broken up instead.
"""

import re

_ZERO_WIDTH_SPACE = "\u200b"
_LINK = re.compile(
    r"""
      @(?=\S)                      # @channel, someone@example.com
    | :(?=[^\s\d])                 # https://, mailto:, :emoji:
    | (?<=\w)\.(?=[^\W\d_]{2,}\b)  # example.com
    | \#(?=\w)                     # #123, #general
    | \](?=[(\[])                  # [words](address)
    """,
    re.VERBOSE,
)
# An underscore within a word, as in oltp_read_only, is no emphasis.
_EMPHASIS = re.compile(r"[*`~|]|(?<![^\W_])_|_(?![^\W_])")
_LOOKALIKES = {"*": "∗", "`": "ˋ", "~": "∼", "|": "∣", "_": "ˍ"}


def unlinked(text: str) -> str:
    return _LINK.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", text)


def for_chat(text: str) -> str:
    return unlinked(_EMPHASIS.sub(lambda mark: _LOOKALIKES[mark[0]], text))


def one_line(text: str, most_chars: int) -> str:
    """Shortened, with a space for each line break, control character or change of writing direction."""
    shown = "".join(character if character.isprintable() else " " for character in text[:most_chars])
    return f"{shown[:-1]}…" if len(text) > most_chars else shown
