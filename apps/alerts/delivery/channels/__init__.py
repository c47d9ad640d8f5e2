"""The kinds of channel, one module each."""

from apps.alerts.delivery.channels.apprise import AppriseTarget
from apps.alerts.delivery.channels.base import Target
from apps.alerts.delivery.channels.github import GitHubTarget
from apps.alerts.delivery.channels.mail import MailTarget
from apps.alerts.delivery.channels.slack import SlackTarget
from apps.alerts.delivery.channels.webhook import WebhookTarget
from apps.alerts.models import Channel

KINDS: dict[str, type[Target]] = {
    target.kind: target for target in (WebhookTarget, SlackTarget, MailTarget, GitHubTarget, AppriseTarget)
}


def target_of(channel: Channel) -> Target:
    return KINDS[channel.kind].model_validate(channel.config)
