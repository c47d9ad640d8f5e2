import email
import email.policy
import runpy
import socket
from contextlib import ExitStack

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from pydantic import ValidationError

from apps.alerts.delivery.channels.mail import MailTarget
from apps.alerts.delivery.failures import DeliveryError, RejectedError
from benchsite.settings import channels as channel_settings

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
LOGIN = "bench:p%40ss@"
REFUSALS = {"unknown@example.com": "550 No such user", "later@example.com": "451 Greylisted"}


class Mailbox:
    def __init__(self):
        self.envelopes = []

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address not in REFUSALS:
            envelope.rcpt_tos.append(address)
        return REFUSALS.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.envelopes.append(envelope)
        return "250 OK"

    def mail(self):
        (envelope,) = self.envelopes
        return email.message_from_bytes(envelope.content, policy=email.policy.default)


def authenticate(server, session, envelope, mechanism, login):
    return AuthResult(success=(login.login, login.password) == (b"bench", b"p@ss"), handled=False)


@pytest.fixture
def serve(settings, monkeypatch, tls):
    """Starts an SMTP server, and sets the site up for it through the environment."""
    with ExitStack() as stack:

        def start(scheme="smtp", login="", offered=None):
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port = probe.getsockname()[1]
            options = {
                "smtp": {},
                "smtp+tls": {"tls_context": tls, "require_starttls": True},
                "smtp+ssl": {"ssl_context": tls},
                "smtps": {"ssl_context": tls},
            }[offered or scheme]
            if login:
                options |= {"authenticator": authenticate, "auth_required": True, "auth_require_tls": False}
            server = Controller(
                Mailbox(), "127.0.0.1", port, server_hostname="mail.test", ready_timeout=30, **options
            )
            server.start()
            stack.callback(server.stop)
            monkeypatch.setenv("BENCHSITE_SMTP_URL", f"{scheme}://{login}127.0.0.1:{port}")
            for name, value in runpy.run_path(channel_settings.__file__).items():
                if name.startswith("EMAIL_"):
                    setattr(settings, name, value)
            return server.handler

        yield start


@pytest.mark.parametrize("login", ["", LOGIN])
@pytest.mark.parametrize("scheme", ["smtp", "smtp+tls", "smtp+ssl", "smtps"])
def test_mail_arrives_in_text_and_html(serve, message, scheme, login):
    mailbox, sent = serve(scheme, login), message()
    MailTarget(to="a@example.com, b@example.com").send(sent)
    assert mailbox.envelopes[0].rcpt_tos == ["a@example.com", "b@example.com"]
    assert mailbox.envelopes[0].content.isascii()
    assert (mailbox.mail()["Subject"], mailbox.mail()["Message-ID"]) == (sent.title, "<msg_1@localhost>")
    for form in ("plain", "html"):
        content = mailbox.mail().get_body([form]).get_content()
        assert all(part in content for part in (sent.title, *sent.lines, sent.url))


def test_users_text_adds_no_header_markup_or_link(serve, message):
    mailbox = serve()
    hostile = message(title="=?utf-8?q?x=0D=0ABcc=3A_x?=", lines=['<a href="https://evil.example">x</a>'])
    MailTarget(to="a@example.com").send(hostile)
    assert "Bcc" not in mailbox.mail()
    assert "=0D=0A" in mailbox.mail()["Subject"]
    page = mailbox.mail().get_body(["html"]).get_content()
    assert page.count("<a ") == 1
    assert "evil.example" not in page


@pytest.mark.parametrize(
    "to", ["nobody", ["a@example.com\r\nBcc: b@example.com"], ['"\x01"@example.com'], [], 7]
)
def test_what_is_no_address_is_refused(to):
    with pytest.raises(ValidationError):
        MailTarget(to=to)


@pytest.mark.parametrize(
    ("to", "error", "arrived"),
    [
        ("unknown@example.com", RejectedError, 0),
        ("later@example.com", DeliveryError, 0),
        ("unknown@example.com a@example.com", RejectedError, 1),
    ],
)
def test_a_refused_recipient_is_named(serve, message, to, error, arrived):
    mailbox = serve()
    with pytest.raises(DeliveryError, match=to.split()[0]) as raised:
        MailTarget(to=to).send(message())
    assert (raised.type, len(mailbox.envelopes)) == (error, arrived)


@pytest.mark.parametrize(
    ("setup", "words"),
    [(("smtp", "bench:wrong@"), "refused the login"), (("smtp+tls", "", "smtp"), "lacks the TLS")],
)
def test_a_fault_in_the_sites_settings_is_named_and_retried(serve, message, setup, words):
    mailbox = serve(*setup)
    with pytest.raises(DeliveryError, match=words) as raised:
        MailTarget(to="a@example.com").send(message())
    assert (raised.type, mailbox.envelopes) == (DeliveryError, [])


def test_an_untrusted_certificate_gets_no_login_and_no_mail(serve, message, monkeypatch):
    mailbox = serve("smtp+tls", LOGIN)
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(DeliveryError, match="certificate"):
        MailTarget(to="a@example.com").send(message())
    assert mailbox.envelopes == []
