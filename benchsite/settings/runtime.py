"""The database, the queue and the log. A site is embedded unless DATABASE_URL and REDIS_URL are set."""

import sys
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from benchsite.logs import not_only_a_status
from benchsite.settings.environment import DATA_DIR, env
from benchsite.settings.redis_url import checked_redis_url

DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

_DATABASE_URL = env.str("DATABASE_URL", "")
REDIS_URL = checked_redis_url(env.str("REDIS_URL", ""))

# SQLite has one writer at a time, so a second process would gain little.
WEB_PROCESSES = env.int("BENCHSITE_WEB_PROCESSES", 2 if _DATABASE_URL else 1)
WEB_THREADS = env.int("BENCHSITE_WEB_THREADS", 8)
WORKER_PROCESSES = env.int("BENCHSITE_WORKER_PROCESSES", 2)
# How many channels one process sends to at once.
DELIVERY_THREADS = 32
# A request waits this long for PostgreSQL before it is answered with a 503.
_CONNECT_SECONDS = 3


def _sqlite() -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "benchsite.sqlite3",
        # Opening the file costs more than most requests do.
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }


def _postgresql(url: str) -> dict[str, Any]:
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured(
            "DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/NAME. Unset it to use SQLite."
        )
    database: dict[str, Any] = env.db_url_config(url)
    return {
        **database,
        # Each thread keeps its connection, and replaces one that a restart of PostgreSQL has broken.
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {"connect_timeout": _CONNECT_SECONDS, **database.get("OPTIONS", {})},
    }


DATABASES = {"default": _postgresql(_DATABASE_URL) if _DATABASE_URL else _sqlite()}

_LOG_FORMAT = env.str("BENCHSITE_LOG_FORMAT", "") or ("text" if sys.stderr.isatty() else "json")
_LOG_LEVEL = env.str("BENCHSITE_LOG_LEVEL", "").upper() or "INFO"
if _LOG_FORMAT not in ("json", "text") or _LOG_LEVEL not in ("DEBUG", "INFO", "WARNING", "ERROR"):
    raise ImproperlyConfigured(
        "BENCHSITE_LOG_FORMAT must be json or text, and BENCHSITE_LOG_LEVEL debug, info, warning or error."
    )

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {"()": "benchsite.logs.JsonLines"},
        "text": {"()": "benchsite.logs.TextLines", "fmt": "%(asctime)s %(levelname)s %(message)s"},
    },
    "filters": {
        "request": {"()": "benchsite.logs.RequestContext"},
        "faults": {"()": "django.utils.log.CallbackFilter", "callback": not_only_a_status},
    },
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": _LOG_FORMAT, "filters": ["request"]}
    },
    # Libraries say more than their warnings only when asked by name: some would log a channel's address.
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "apps": {"level": _LOG_LEVEL},
        "benchsite": {"level": _LOG_LEVEL},
        "celery.apps.worker": {"level": "INFO"},
        # While Redis is away it would log a stack every two seconds, and the worker says so already.
        "celery.beat": {"level": "CRITICAL"},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"filters": ["faults"]},
    },
}
