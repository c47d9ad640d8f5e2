"""The stalls in the runs behind a comparison. One on either side may be all of the difference."""

from collections.abc import Iterable, Iterator, Sequence

from apps.formats.steadiness import STALL
from apps.inputs.notices import Notice
from apps.results.models import Run

# Of each side. The runs' pages have the rest.
MAX_STALLS = 3

# A run's id, and its warning.
Stall = tuple[int, str]


def stalls_of(runs: Iterable[Run]) -> list[Stall]:
    return [(run.id, one["message"]) for run in runs for one in run.warnings if one["code"] == STALL]


def stall_notices(baseline: Sequence[Stall], candidate: Sequence[Stall]) -> Iterator[Notice]:
    for side, stalls in (("run", candidate), ("the baseline's run", baseline)):
        for run, message in stalls[:MAX_STALLS]:
            yield Notice(STALL, f"In {side} {run}, {message}")


def each_stall_once(run: Run, warnings: Sequence[Notice]) -> list[Notice]:
    """Of a run's own warnings and its comparison's, which retells the run's stalls."""
    messages = {one.message for one in warnings}
    return [one for one in warnings if f"In run {run.id}, {one.message}" not in messages]
