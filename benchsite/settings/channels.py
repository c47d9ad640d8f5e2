"""How alerts leave the site."""

import re

from django.core.exceptions import ImproperlyConfigured

from benchsite.settings.environment import env

ALLOW_PRIVATE_TARGETS = env.bool("BENCHSITE_ALLOW_PRIVATE_TARGETS", False)
GITHUB_API_URL = (env.str("BENCHSITE_GITHUB_API_URL", "") or "https://api.github.com").rstrip("/")

OUTBOUND_PROXY = env.str("BENCHSITE_OUTBOUND_PROXY", "")
if OUTBOUND_PROXY and not re.fullmatch(
    r"http://([^/@\s]+@)?([\w.-]+|\[[0-9a-f:]+\])(:\d+)?/?", OUTBOUND_PROXY
):
    raise ImproperlyConfigured(
        "BENCHSITE_OUTBOUND_PROXY must look like http://HOST:3128 or http://USER:PASSWORD@HOST:3128."
    )
UNPROXIED_HOSTS = env.str("BENCHSITE_NO_PROXY", "").replace(",", " ").split()

_SCHEME, _, _SERVER = (env.str("BENCHSITE_SMTP_URL", "") or "smtp://").partition("://")
if _SCHEME not in ("smtp", "smtp+tls", "smtp+ssl", "smtps"):
    raise ImproperlyConfigured(
        "BENCHSITE_SMTP_URL must start with smtp://, smtp+tls://, smtp+ssl:// or smtps://."
    )
# smtps is TLS from the first byte. django-environ would take it for STARTTLS.
_SMTP = env.email_url_config(f"{_SCHEME.replace('smtps', 'smtp+ssl')}://{_SERVER}")
# Empty where the site has no mail server.
EMAIL_HOST = _SMTP["EMAIL_HOST"] or ""
EMAIL_USE_TLS = _SMTP.get("EMAIL_USE_TLS", False)
EMAIL_USE_SSL = _SMTP.get("EMAIL_USE_SSL", False)
EMAIL_PORT = _SMTP["EMAIL_PORT"] or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_HOST_USER = _SMTP["EMAIL_HOST_USER"] or ""
EMAIL_HOST_PASSWORD = _SMTP["EMAIL_HOST_PASSWORD"] or ""
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = env.str("BENCHSITE_MAIL_FROM", "") or "Benchsite <benchsite@localhost>"
