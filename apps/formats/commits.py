"""Where a run's commit stands in git: its date, and the commit that its branch left."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from apps.formats.fields import Fields
from apps.formats.model import ParsedRun
from apps.inputs.notices import Notice
from apps.inputs.secrets import masked
from apps.inputs.validation import clean_name

# Clocks and time zones are wrong by less than this; a later time would stay the newest run for too long.
MAX_AHEAD = timedelta(days=1)


@dataclass(frozen=True)
class Ancestry:
    committed_at: datetime | None = None
    base_commit: str = ""
    base_committed_at: datetime | None = None
    base_branch: str = ""


def read_ancestry(runs: Sequence[ParsedRun], fields: Fields, now: datetime) -> tuple[Ancestry, list[Notice]]:
    """Of the parts of one run. The upload's fields win over the files.

    A date in the future is left out, not refused: whoever runs the benchmark cannot mend a commit's date.
    """
    warnings = []

    def name(field: str) -> str:
        stated = next(filter(None, (getattr(one, field) for one in (fields.named, *runs))), "")
        return clean_name(masked(stated), field, fields.hints.limits.name_chars)

    def date(field: str) -> datetime | None:
        stated: datetime | None = next(filter(None, (getattr(one, field) for one in (fields, *runs))), None)
        if stated and stated - now > MAX_AHEAD:
            problem = f"{field} {stated.isoformat()} is over a day ahead, so it is left out"
            warnings.append(Notice("commit_date_ahead", f"{problem}; check the committer's clock."))
            return None
        return stated

    found = Ancestry(
        committed_at=date("committed_at"),
        base_commit=name("base_commit"),
        base_committed_at=date("base_committed_at"),
        base_branch=name("base_branch").removeprefix("refs/heads/"),
    )
    return found, warnings + _doubts(found, runs[0].branch)


def _doubts(found: Ancestry, branch: str) -> list[Notice]:
    doubts = []
    if found.base_commit and not branch:
        problem = "There is a base_commit but no branch, so the run counts as one of the main branch"
        doubts.append(Notice("base_without_branch", f"{problem}. Send `branch` too."))
    if found.committed_at and found.base_committed_at and found.base_committed_at > found.committed_at:
        problem = "base_committed_at is later than committed_at, though a merge base precedes its branch"
        doubts.append(Notice("commits_out_of_order", f"{problem}. Check that the two are not swapped."))
    return doubts
