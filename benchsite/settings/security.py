"""Secrets, hosts, cookies and sign-in."""

import hmac
import re

from django.core.exceptions import ImproperlyConfigured

from benchsite.settings.environment import DATA_DIR, env
from benchsite.settings.secret_key import stored_secret_key

SECRET_KEY = env.str("BENCHSITE_SECRET_KEY", "") or stored_secret_key(DATA_DIR)

# The address at which people reach the site, such as https://bench.example.com.
SITE_URL = env.str("BENCHSITE_URL", "").rstrip("/").lower()
_URL = re.fullmatch(r"https?://(?P<authority>(?P<host>[a-z0-9.-]+|\[[0-9a-f:.]+\])(:\d+)?)", SITE_URL)
if SITE_URL and not _URL:
    raise ImproperlyConfigured("BENCHSITE_URL must look like https://HOST or http://HOST:PORT, with no path.")

# benchsite.hosts does the checking, against SITE_HOSTS.
ALLOWED_HOSTS = ["*"]
SITE_HOSTS = env.str("BENCHSITE_ALLOWED_HOSTS", "").replace(",", " ").split() + (
    [_URL["host"]] if _URL else []
)
CSRF_TRUSTED_ORIGINS = [SITE_URL] if SITE_URL else []

# The server speaks no TLS itself, so an https address means that a proxy stands before it.
_TLS = SITE_URL.startswith("https://")
BEHIND_PROXY = _TLS or env.bool("BENCHSITE_BEHIND_PROXY", False)
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if BEHIND_PROXY else None
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _TLS
SECURE_SSL_HOST = _URL["authority"] if _URL else None
# Probes bypass the proxy. And curl takes a redirect for success, which would lose an upload unnoticed.
SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics|runner\.sh)$", r"^api/"]
# Half a year. Browsers' preload lists, which are hard to leave, take a domain only from a year up.
SECURE_HSTS_SECONDS = env.int("BENCHSITE_HSTS_SECONDS", 180 * 24 * 3600) if _TLS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _TLS

# A host's ports share their cookies, so each site names its own. No other host can set a __Host- cookie.
_SITE_MARK = hmac.new(SECRET_KEY.encode(), b"cookie names", "sha256").hexdigest()[:8]
_COOKIE = f"{'__Host-' if _TLS else ''}benchsite-{_SITE_MARK}"
SESSION_COOKIE_NAME = f"{_COOKIE}-session"
CSRF_COOKIE_NAME = f"{_COOKIE}-csrf"
CSRF_COOKIE_HTTPONLY = True

LOGIN_URL = "/sign-in/"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "/"
AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend",
    "apps.projects.accounts.oidc.ProviderBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
PASSWORD_RESET_TIMEOUT = 24 * 3600

# Empty where the site has no OpenID Connect provider.
OIDC_ISSUER = env.str("BENCHSITE_OIDC_ISSUER", "").rstrip("/")
OIDC_RP_CLIENT_ID = env.str("BENCHSITE_OIDC_CLIENT_ID", "")
OIDC_RP_CLIENT_SECRET = env.str("BENCHSITE_OIDC_CLIENT_SECRET", "")
if OIDC_ISSUER and not (OIDC_RP_CLIENT_ID and OIDC_RP_CLIENT_SECRET):
    raise ImproperlyConfigured(
        "BENCHSITE_OIDC_ISSUER needs BENCHSITE_OIDC_CLIENT_ID and BENCHSITE_OIDC_CLIENT_SECRET."
    )
OIDC_NAME = env.str("BENCHSITE_OIDC_NAME", "") or "single sign-on"
OIDC_RP_SCOPES = "openid profile email"
OIDC_USE_PKCE = True
OIDC_TIMEOUT = 10
OIDC_AUTHENTICATION_CALLBACK_URL = "pages:oidc-callback"
