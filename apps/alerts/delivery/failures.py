"""Why a message did not arrive. These texts are shown to people, so they never hold a secret."""


class DeliveryError(Exception):
    """A failure that a retry may get past."""

    def __init__(self, reason: str, retry_after_s: float = 0) -> None:
        super().__init__(reason)
        # How long the receiver asked to be left alone.
        self.retry_after_s = retry_after_s


class RejectedError(DeliveryError):
    """A retry would fail in the same way."""


class GoneError(RejectedError):
    """The receiver wants no more messages at all."""
