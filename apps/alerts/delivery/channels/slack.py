"""Slack's incoming webhooks, and those of services that imitate them."""

import html
import json

from pydantic import Field

from apps.alerts.delivery import outbound
from apps.alerts.delivery.channels.base import HttpUrl, Message, Target, refuse_private, site_of
from apps.alerts.delivery.channels.escaping import for_chat

# Slack's answers to a webhook that is revoked, forbidden or malformed.
FINAL_STATUSES = (400, 403, 404)
# Slack names the cause in the body. Any other body might repeat the URL, so it is not shown.
CAUSES = {
    b"action_prohibited": "An admin of the workspace has restricted this webhook.",
    b"channel_is_archived": "The Slack channel is archived.",
    b"channel_not_found": "The Slack channel no longer exists.",
    b"invalid_payload": "Slack could not read the message.",
    b"invalid_token": "Slack does not accept this URL; copy it again.",
    b"no_service": "The webhook was removed or disabled in Slack.",
}


class SlackTarget(Target):
    """Posts to Slack, or to a service with compatible webhooks such as Mattermost."""

    kind = "slack"
    label = "Slack"
    pause_s = 1.0

    url: HttpUrl = Field(title="Incoming webhook URL", description="From the settings of your Slack app.")

    def send(self, message: Message) -> None:
        text = "\n".join([*map(for_chat, (message.title, *message.lines)), message.url])
        body = {"text": html.escape(text, quote=False), "mrkdwn": False, "unfurl_links": False}
        headers = {"Content-Type": "application/json"}
        reply = outbound.request(
            "POST", self.url, headers, json.dumps(body).encode(), read_bytes=max(map(len, CAUSES))
        )
        if not reply.ok:
            raise reply.failure(CAUSES.get(reply.body, ""), final=reply.status in FINAL_STATUSES)

    def summary(self) -> str:
        return site_of(self.url)

    def check(self) -> None:
        refuse_private(self.url)
