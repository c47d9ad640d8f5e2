"""Secrets, hosts, cookies and sign-in."""

from benchsite.settings.environment import env

SECRET_KEY = env.str("BENCHSITE_SECRET_KEY", "replace-me")
# The address at which people reach the site, such as https://bench.example.com.
SITE_URL = env.str("BENCHSITE_URL", "").rstrip("/")
ALLOWED_HOSTS = ["*"]
LOGIN_URL = "/sign-in/"
