"""Keeps the charts in a study's text on their runs, in a project that has got another name or other ids."""

import re
from collections.abc import Mapping
from functools import partial

from apps.alerts.models import Alert
from apps.dashboard.studies.text import readdressed
from apps.results.models import Bisection, Run

# What stands before an id in a chart's address. A zoom goes `from` one run `to` another.
_BEFORE_ID = {
    Run: r"^runs/|[?&](?:baseline\.run|candidate\.run|from|to)=",
    Alert: "^alerts/",
    Bisection: "^bisections/",
}
# On other pages, `baseline` is the value of a tag.
_BEFORE_BASELINE_RUN = r"^runs/[0-9]+/timelines/.*[?&]baseline="


def with_moved_charts(text: str, old_slug: str, shifts: Mapping[object, int]) -> str:
    """`shifts` has what was added to each model's ids."""
    return readdressed(text, old_slug, partial(_moved, shifts))


def _moved(shifts: Mapping[object, int], address: str) -> str:
    for model, before in [*_BEFORE_ID.items(), (Run, _BEFORE_BASELINE_RUN)]:
        address = re.sub(rf"({before})([0-9]{{1,10}})(?=[/&]|$)", partial(_shifted, shifts[model]), address)
    return address


def _shifted(shift: int, found: re.Match[str]) -> str:
    return f"{found[1]}{int(found[2]) + shift}"
