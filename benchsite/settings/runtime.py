"""The database and the queue: embedded unless DATABASE_URL and REDIS_URL are set."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured

from benchsite.settings.environment import DATA_DIR, env

DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

_DATABASE_URL = env.str("DATABASE_URL", "")
REDIS_URL = env.str("REDIS_URL", "")

# SQLite has one writer at a time, so a second process would gain little.
WEB_PROCESSES = env.int("BENCHSITE_WEB_PROCESSES", 2 if _DATABASE_URL else 1)
WEB_THREADS = env.int("BENCHSITE_WEB_THREADS", 8)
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
    pool = {
        "min_size": 1,
        # As many as there can be threads, so that a thread waits only when the database is away.
        "max_size": WEB_THREADS + DELIVERY_THREADS + 4,
        "max_idle": 60,
        "timeout": _CONNECT_SECONDS,
        # Give up early and try afresh on demand, rather than back off for minutes.
        "reconnect_timeout": _CONNECT_SECONDS,
    }
    options = {"connect_timeout": _CONNECT_SECONDS, **database.get("OPTIONS", {}), "pool": pool}
    return {**database, "CONN_HEALTH_CHECKS": True, "OPTIONS": options}


DATABASES = {"default": _postgresql(_DATABASE_URL) if _DATABASE_URL else _sqlite()}
