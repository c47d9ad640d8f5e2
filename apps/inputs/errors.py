"""Why an upload is refused."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from apps.inputs.secrets import masked

# Enough of a user's text to recognise it by, without echoing a whole file back.
QUOTE_CHARS = 60
# Enough to tell a secret that starts within them.
_SECRET_CHARS = 500


class InputError(ValueError):
    """Input that cannot be read. The message says what was wrong, where, and what to do."""


class TooLargeError(InputError):
    """Input past a limit on its size."""


class DoubtError(InputError):
    """Input that can be read in several ways. `proposal` has the fields of the likeliest, if any."""

    def __init__(self, message: str, proposal: Mapping[str, str]) -> None:
        super().__init__(message)
        self.proposal = proposal


class ConflictError(InputError):
    """Input that is well formed, but at odds with an earlier request."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a place, if there is one, before the message of an InputError raised inside."""
    try:
        yield
    except InputError as error:
        if place:
            error.args = (f"{place}: {error}",)
        raise


def quote(text: object) -> str:
    """A user's text, shortened, made printable and without its secrets, for use in a message."""
    whole = masked(str(text)[:_SECRET_CHARS])
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in whole[:QUOTE_CHARS])
    return f'"{shown}…"' if len(whole) > QUOTE_CHARS else f'"{shown}"'
