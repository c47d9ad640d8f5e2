"""The database and the queue: embedded unless DATABASE_URL and REDIS_URL are set."""

from typing import Any

from benchsite.settings.environment import DATA_DIR, env

DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

DATABASES: dict[str, Any]
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db()}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "benchsite.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": "PRAGMA journal_mode=WAL",
            },
        }
    }

REDIS_URL = env.str("REDIS_URL", "")
