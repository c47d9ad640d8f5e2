"""REDIS_URL, with TLS that checks the server's certificate. Celery by itself would take any."""

from urllib.parse import parse_qsl, urlencode

from django.core.exceptions import ImproperlyConfigured


def checked_redis_url(url: str) -> str:
    if url and not url.startswith(("redis://", "rediss://")):
        raise ImproperlyConfigured(
            "REDIS_URL must look like redis://HOST:6379/0. Unset it to need no worker."
        )
    if not url.startswith("rediss://"):
        return url
    address, _, query = url.partition("?")
    options = dict(parse_qsl(query))
    wanted = options["ssl_cert_reqs"] = options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if wanted not in ("required", "optional", "none"):
        raise ImproperlyConfigured("REDIS_URL may set ssl_cert_reqs only to required, optional or none.")
    options.setdefault("ssl_check_hostname", "false" if wanted == "none" else "true")
    return f"{address}?{urlencode(options)}"
