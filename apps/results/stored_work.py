"""What work a project's runs did under a workload's name, so that an upload of other work gets another."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from apps.formats.workloads import Claim, Work
from apps.projects.models import Project
from apps.results.catalogue import fixed_tags
from apps.results.models import Measurement, Run, Series
from apps.results.tags import fingerprint

# A name is kept where this many of its latest runs did the same work. Older ones are in no baseline.
RECENT_RUNS = 20
# Far more than any tool has tests, and it bounds an upload's queries. Further names stay plain.
MAX_NAMES = 500

# A run's `works`, and its fact `work`.
_Done = tuple[Mapping[str, Any], object]


class StoredWork:
    """A `WorkHistory`, for the time of one upload."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._series: dict[str, list[int]] = {}
        self._runs: dict[tuple[str, str], list[_Done]] = {}

    def __call__(self, claim: Claim) -> bool | None:
        track = fingerprint(fixed_tags(self._project, claim.tags))
        for scope in (track, "") if claim.project_wide else (track,):
            if self._latest(scope, claim.own_name):
                return False
            if runs := self._latest(scope, claim.name):
                return all(_did(run, claim.name, claim.work) for run in runs)
        return None

    def _latest(self, track: str, name: str) -> list[_Done]:
        """Of the track with that fingerprint, or else of the project."""
        if name not in self._series and len(self._series) < MAX_NAMES:
            found = Series.objects.filter(metric__project=self._project, workload=name)
            self._series[name] = list(found.values_list("id", flat=True))
        if not (series := self._series.get(name)):
            return []
        if (track, name) not in self._runs:
            runs = self._holding(track, series).order_by("-started_at", "-id")
            self._runs[track, name] = list(runs.values_list("works", "facts__work")[:RECENT_RUNS])
        return self._runs[track, name]

    def _holding(self, track: str, series: Sequence[int]) -> QuerySet[Run]:
        measured = Exists(Measurement.objects.filter(run=OuterRef("pk"), series__in=series))
        if not track:
            return Run.objects.filter(measured, project=self._project, excluded=False)
        return Run.objects.filter(
            measured, track__project=self._project, track__fingerprint=track, excluded=False
        )


def _did(run: _Done, name: str, work: Work) -> bool:
    works, fact = run
    if name in works:
        kind, options = works[name]
        # One form of a tool's output may tell less than another: `1:10`, or `1:10, 32 bytes, pipeline 1`.
        shorter, longer = sorted([kind, work.kind], key=len)
        if shorter != longer:
            return not shorter or longer.startswith(f"{shorter}, ")
        return tuple(options) == work.options
    # Version 0.1 kept only the fact: all of a run's kinds joined by commas, and wrk's path within its URL.
    among = rf"(?:^|, |(?=/)){re.escape(work.kind)}(?:/?$|, |\?)"
    return not fact or not work.kind or bool(re.search(among, f"{fact}/"))
