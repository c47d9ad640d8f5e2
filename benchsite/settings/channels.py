"""How alerts leave the site."""

from benchsite.settings.environment import env

ALLOW_PRIVATE_TARGETS = env.bool("BENCHSITE_ALLOW_PRIVATE_TARGETS", False)
GITHUB_API_URL = (env.str("BENCHSITE_GITHUB_API_URL", "") or "https://api.github.com").rstrip("/")

_SMTP = env.email_url_config(env.str("BENCHSITE_SMTP_URL", "") or "smtp://")
# Empty where the site has no mail server.
EMAIL_HOST = _SMTP["EMAIL_HOST"] or ""
EMAIL_USE_TLS = _SMTP.get("EMAIL_USE_TLS", False)
EMAIL_USE_SSL = _SMTP.get("EMAIL_USE_SSL", False)
EMAIL_PORT = _SMTP["EMAIL_PORT"] or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_HOST_USER = _SMTP["EMAIL_HOST_USER"] or ""
EMAIL_HOST_PASSWORD = _SMTP["EMAIL_HOST_PASSWORD"] or ""
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = env.str("BENCHSITE_MAIL_FROM", "") or "Benchsite <benchsite@localhost>"
