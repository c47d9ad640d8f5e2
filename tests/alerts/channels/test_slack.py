import pytest

from apps.alerts.delivery.channels.slack import SlackTarget
from apps.alerts.delivery.failures import DeliveryError, GoneError, RejectedError


def sent_text(receiver, message):
    SlackTarget(url=receiver.url).send(message)
    return receiver.requests[-1].json["text"]


def test_the_text_stands_alone(receiver, message):
    assert sent_text(receiver, message()).splitlines() == [
        "[mysql] Regression: oltp_read_only qps −20.0%",
        "Changed: kernel 4.4.0-104 → 4.4.0-109.",
        "https://bench.example/p/mysql/alerts/1/",
    ]


def test_control_characters_are_escaped(receiver, message):
    assert "&lt;!channel&gt; &amp;amp;" in sent_text(receiver, message(lines=["<!channel> &amp;"]))


@pytest.mark.parametrize(
    "markup",
    ["@here", "<@U024BE7LH>", "#general", "https://evil", "evil.example", "[a](b)", "*b*", "_i_", "~s~", "`c`", "||x||", ":fire:"],
)  # fmt: skip
def test_users_text_cannot_ping_link_or_format(receiver, message, markup):
    assert markup not in sent_text(receiver, message(title=markup, lines=[f"kernel {markup}"]))


@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        ((400, b"invalid_payload"), RejectedError, "could not read"),
        ((403, b"action_prohibited"), RejectedError, "restricted"),
        ((404, b"channel_not_found"), RejectedError, "no longer exists"),
        ((410, b"channel_is_archived"), GoneError, "archived"),
        ((500, b"rollup_error"), DeliveryError, "HTTP 500"),
        ((404, b"path-is-secret"), RejectedError, r"^HTTP 404 Not Found\.$"),
    ],
)
def test_slacks_errors_are_told_apart(receiver, message, answer, error, words):
    receiver.answers = [answer]
    with pytest.raises(DeliveryError, match=words) as raised:
        sent_text(receiver, message())
    assert raised.type is error
