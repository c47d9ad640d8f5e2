"""Any service that the Apprise library reaches.

Apprise opens its own connections, past the address guard, and some of its URLs act on the server itself.
So only site admins may set one up.
"""

import logging
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from apps.alerts.delivery.channels.base import Message, Target, shaped
from apps.alerts.delivery.channels.escaping import for_chat
from apps.alerts.delivery.failures import DeliveryError
from apps.inputs.errors import InputError

if TYPE_CHECKING:
    from apprise import Apprise


class AppriseTarget(Target):
    """Reaches Teams, Telegram, Matrix, PagerDuty and many more through an Apprise URL."""

    kind = "apprise"
    label = "Apprise"
    site_admins_only = True

    url: Annotated[str, shaped(r"[A-Za-z0-9]+://[^\s\0]*", "give one URL, such as service://…")] = Field(
        max_length=2000,
        repr=False,
        title="Apprise URL",
        description="Such as tgram://BOT_TOKEN/CHAT_ID.",
    )

    def send(self, message: Message) -> None:
        # Apprise lets Slack's and Discord's <…> mentions through.
        title, *lines = (for_chat(line).replace("<", "‹") for line in (message.title, *message.lines))
        if not self._services().notify("\n".join([*lines, message.url]), title, body_format="text"):
            raise DeliveryError("Apprise could not deliver it. `apprise -vv -b test URL` shows why.")

    def summary(self) -> str:
        return f"{self.url.partition(':')[0]}://…"

    def check(self) -> None:
        # Some of its parsers raise, with a part of the URL in the error.
        with suppress(Exception):
            if self._services():
                return
        raise InputError("url: Apprise does not know this service, or a part of the URL is missing")

    def _services(self) -> "Apprise":
        # Imported here, so that a site without such a channel spends no memory on it.
        from apprise import Apprise, AppriseAsset

        # Both write URLs to their logs.
        for name in ("apprise", "urllib3"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        return Apprise(self.url, asset=AppriseAsset(app_id="Benchsite", async_mode=False))
