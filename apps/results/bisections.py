"""Which uploads may answer a bisection."""

import re
from collections.abc import Sequence

from apps.formats.folding import SeriesName
from apps.formats.uploads import NewRun, Submission
from apps.inputs.errors import InputError, quote
from apps.inputs.notices import Notice
from apps.projects.models import Project
from apps.results.models import Bisection

# A hash of Git's, whole or shortened.
HASH = re.compile(r"[0-9a-fA-F]{7,64}")


def same_commit(one: str, other: str) -> bool:
    """A hash may be shortened in one place and whole in another."""
    short, long = sorted((one.lower(), other.lower()), key=len)
    return one == other or bool(long.startswith(short) and HASH.fullmatch(short) and HASH.fullmatch(long))


def place_among(commits: Sequence[str], commit: str) -> int | None:
    if commit in commits:
        return commits.index(commit)
    return next((place for place, other in enumerate(commits) if same_commit(other, commit)), None)


def place_in(bisection: Bisection, commit: str) -> int:
    """0 is the good commit. Raises InputError."""
    place = place_among(bisection.all_commits, commit)
    if place is None:
        problem = (
            f"{quote(commit)} is not one of the commits"
            if commit
            else "send the commit that was measured, one"
        )
        raise InputError(f"commit: {problem} of bisection {bisection.id}")
    return place


def sought_series(bisection: Bisection) -> list[SeriesName]:
    return [SeriesName(workload, level, bisection.metric) for workload, level in bisection.points]


def admit(project: Project, submission: Submission) -> list[Notice]:
    """Raises InputError for an upload that the bisection could not use, and would ask for again and again."""
    bisection = project.bisections.defer("history").filter(id=submission.bisection or 0).first()
    if bisection is None:
        raise InputError(f"bisection: {project.slug} has no bisection {submission.bisection}")
    if submission.study:
        raise InputError("bisection: a run belongs to a study or to a bisection; send only one of the two")
    for commit in {run.commit for run in submission.runs}:
        place_in(bisection, commit)
    _require_series(bisection, submission.runs)
    if bisection.ending:
        message = (
            f"Bisection {bisection.id} has ended. The run is stored with it, but does not change its answer."
        )
        return [Notice("bisection_ended", message)]
    return []


def _require_series(bisection: Bisection, runs: Sequence[NewRun]) -> None:
    sought = sought_series(bisection)
    if not any(name in run.values for run in runs for name in sought):
        held = [name for run in runs for name in run.values]
        example = next((name for name in held if name.metric == bisection.metric), held[0])
        raise InputError(
            f"bisection {bisection.id} needs {_named(sought[0])}, but the upload has only others, such as "
            f"{_named(example)}. Send the same `workload` and `concurrency` as the runs of the history."
        )


def _named(name: SeriesName) -> str:
    level = "no concurrency" if name.concurrency is None else f"concurrency {name.concurrency}"
    return f"{name.metric} of the workload {quote(name.workload)} with {level}"
