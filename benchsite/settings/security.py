"""Secrets, hosts, cookies and sign-in."""

from benchsite.settings.environment import DATA_DIR, env
from benchsite.settings.secret_key import stored_secret_key

SECRET_KEY = env.str("BENCHSITE_SECRET_KEY", "") or stored_secret_key(DATA_DIR)
# The address at which people reach the site, such as https://bench.example.com.
SITE_URL = env.str("BENCHSITE_URL", "").rstrip("/")
ALLOWED_HOSTS = ["*"]
LOGIN_URL = "/sign-in/"
