"""E-mail in text and HTML, through the site's SMTP server."""

import smtplib
from collections.abc import Mapping
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, parseaddr
from typing import Annotated, Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail.backends.smtp import EmailBackend
from django.core.validators import validate_email
from django.template.loader import render_to_string
from pydantic import AfterValidator, Field, field_validator

from apps.alerts.delivery.channels.base import Message, Target
from apps.alerts.delivery.channels.escaping import unlinked
from apps.alerts.delivery.failures import DeliveryError, RejectedError
from apps.alerts.delivery.outbound import in_words
from apps.inputs.errors import InputError, quote

# More readers than this are a mailing list.
MAX_RECIPIENTS = 20
NO_SERVER = "This site has no mail server. Whoever runs it can set BENCHSITE_SMTP_URL."
# Not every server takes 8-bit text.
_POLICY = SMTP.clone(cte_type="7bit")


def _address(text: str) -> str:
    try:
        validate_email(text)
        name, _, domain = text.rpartition("@")
        if name.isprintable() and "=?" not in name:
            return f"{name}@{domain.encode('idna').decode()}"
    except (ValidationError, UnicodeError):
        pass
    raise InputError(f"{quote(text)} is not an e-mail address")


class MailTarget(Target):
    """Sends each alert by e-mail."""

    kind = "email"
    label = "E-mail"

    to: list[Annotated[str, AfterValidator(_address)]] = Field(
        min_length=1, max_length=MAX_RECIPIENTS, title="To", description="Addresses, separated by commas."
    )

    @field_validator("to", mode="before")
    @classmethod
    def _split(cls, given: Any) -> Any:
        return given.replace(",", " ").split() if isinstance(given, str) else given

    def send(self, message: Message) -> None:
        if not settings.EMAIL_HOST:
            raise DeliveryError(NO_SERVER)
        try:
            refused = self._hand_over(self._mail(message))
        except smtplib.SMTPRecipientsRefused as error:
            refused = error.recipients
        except OSError as error:
            raise _failure(error) from None
        if refused:
            codes = {address: code for address, (code, _) in refused.items()}
            named = ", ".join(f"{address} ({code})" for address, code in codes.items())
            raise _error_for(min(codes.values()))(f"The mail server refused {named}.")

    def summary(self) -> str:
        return ", ".join(self.to)

    def check(self) -> None:
        if not settings.EMAIL_HOST:
            raise InputError(NO_SERVER)

    def _hand_over(self, mail: EmailMessage) -> Mapping[str, tuple[int, bytes]]:
        """The recipients that were refused, which Django's own sending does not tell."""
        with EmailBackend() as server:
            assert server.connection
            return server.connection.send_message(mail, to_addrs=self.to)

    def _mail(self, message: Message) -> EmailMessage:
        title, *lines = map(unlinked, (message.title, *message.lines))
        domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]
        mail = EmailMessage(_POLICY)
        # "=?" would start an encoded word, which can hide a line break.
        mail["Subject"] = title.replace("=?", "= ?")
        mail["From"] = settings.DEFAULT_FROM_EMAIL
        mail["To"] = ", ".join(self.to)
        mail["Date"] = format_datetime(message.timestamp)
        mail["Message-ID"] = f"<{message.id}@{domain}>"
        mail["Auto-Submitted"] = "auto-generated"
        mail.set_content("\n".join([title, "", *lines, "", message.url]))
        page = render_to_string("alerts/mail.html", {"title": title, "lines": lines, "url": message.url})
        mail.add_alternative(page, subtype="html")
        return mail


def _failure(error: OSError) -> DeliveryError:
    """A fault in the site's own settings is retried, since it may be put right meanwhile."""
    match error:
        case smtplib.SMTPAuthenticationError():
            return DeliveryError("The mail server refused the login in BENCHSITE_SMTP_URL.")
        case smtplib.SMTPNotSupportedError():
            return DeliveryError("The mail server lacks the TLS or login that BENCHSITE_SMTP_URL asks for.")
        case smtplib.SMTPSenderRefused(smtp_code=code):
            return DeliveryError(f"The mail server refused the sender ({code}); it may want TLS or a login.")
        case smtplib.SMTPResponseException(smtp_code=code):
            return _error_for(code)(f"The mail server refused the message ({code}).")
    return DeliveryError(in_words(error))


def _error_for(code: int) -> type[DeliveryError]:
    return RejectedError if code >= 500 else DeliveryError
