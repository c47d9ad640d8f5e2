"""The periodic jobs."""

from collections.abc import Callable
from dataclasses import dataclass

from apps.alerts.delivery.outbox import expire_deliveries
from apps.alerts.silence import check_silence
from apps.projects.accounts.expiry import expire_sign_ins
from apps.results.retention import expire_raw_files
from apps.worker.locks import site_lock


@dataclass(frozen=True)
class Chore:
    job: Callable[[], object]
    every_seconds: float

    @property
    def name(self) -> str:
        return self.job.__name__

    def run(self) -> float:
        """Do it, never in two processes at once, and return the seconds until it is due again."""
        with site_lock(self.name):
            self.job()
        return self.every_seconds


CHORES = (
    Chore(check_silence, every_seconds=60),
    Chore(expire_deliveries, every_seconds=900),
    Chore(expire_raw_files, every_seconds=900),
    Chore(expire_sign_ins, every_seconds=900),
)
