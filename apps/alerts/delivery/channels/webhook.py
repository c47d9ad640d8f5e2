"""Webhooks, as standardwebhooks.com specifies them."""

import base64
import hmac
import re
import secrets
import time

from pydantic import Field, field_validator
from pydantic_core import to_json

from apps.alerts.delivery import outbound
from apps.alerts.delivery.channels.base import HttpUrl, Message, Target, refuse_private, site_of
from apps.inputs.errors import InputError

PREFIX = "whsec_"
# The specification allows 24 to 64.
KEY_BYTES = 32


def _new_secret() -> str:
    return PREFIX + base64.b64encode(secrets.token_bytes(KEY_BYTES)).decode()


def _key(secret: str) -> bytes:
    return base64.b64decode(secret.removeprefix(PREFIX))


class WebhookTarget(Target):
    """Posts each alert to your own service, as signed JSON."""

    kind = "webhook"
    label = "Webhook"

    url: HttpUrl = Field(title="URL", description="Where to post.")
    secret: str = Field(
        default_factory=_new_secret,
        repr=False,
        title="Signing secret",
        description="A new channel makes its own, unless you give one.",
    )

    @field_validator("secret")
    @classmethod
    def _well_formed(cls, secret: str) -> str:
        shaped = (
            re.fullmatch(PREFIX + r"[A-Za-z0-9+/]+={0,2}", secret) and (len(secret) - len(PREFIX)) % 4 == 0
        )
        if not shaped or not 24 <= len(_key(secret)) <= 64:
            raise InputError(f"give {PREFIX} followed by 24 to 64 random bytes in base64")
        return secret

    def send(self, message: Message) -> None:
        body = to_json({"type": message.type, "timestamp": message.timestamp, "data": message.data})
        sent_at = str(int(time.time()))
        signature = hmac.digest(_key(self.secret), f"{message.id}.{sent_at}.".encode() + body, "sha256")
        headers = {
            "Content-Type": "application/json",
            "webhook-id": message.id,
            "webhook-timestamp": sent_at,
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
        reply = outbound.request("POST", self.url, headers, body)
        if not reply.ok:
            raise reply.failure()

    def summary(self) -> str:
        return site_of(self.url)

    def check(self) -> None:
        refuse_private(self.url)

    def secret_to_show_once(self) -> str:
        return self.secret
