"""What passes the gate, and what does not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus

from django.db.models import QuerySet

from apps.analysis.gate.missing import name_absent, series_names, usual_series
from apps.analysis.judgements import Judged, judgement_of
from apps.projects.models import Project
from apps.results.models import IN_HISTORY, Run, RunVerdict
from apps.results.passes import series_of_layouts
from apps.results.reads import warnings_of
from apps.results.tags import Tags, matches

WAITING = HTTPStatus.SERVICE_UNAVAILABLE
BROKEN = HTTPStatus.UNPROCESSABLE_ENTITY
REGRESSED = HTTPStatus.PRECONDITION_FAILED
PASSED = HTTPStatus.OK
# A commit has the first of these that any of its runs has.
STATUSES = (WAITING, BROKEN, REGRESSED, PASSED)
# The warning that parsers give a benchmark that failed or was cut off.
FAILED_RUN = "failed_run"
# A commit that is measured every night has runs without end; its latest ones speak for it.
MAX_RUNS = 1000
_WORST_FIRST = (
    RunVerdict.PENDING,
    RunVerdict.REGRESSION,
    RunVerdict.FAILED,
    RunVerdict.INCONCLUSIVE,
    RunVerdict.IMPROVEMENT,
    RunVerdict.NO_CHANGE,
    RunVerdict.NO_BASELINE,
)
_UNCOMPARED = (RunVerdict.PENDING, RunVerdict.FAILED, RunVerdict.NO_BASELINE)


@dataclass
class RunGate:
    run: Run
    strict: bool
    # The results that the baseline has and the run lacks, in words.
    missing: str = ""

    @property
    def status(self) -> HTTPStatus:
        if self.verdict == RunVerdict.PENDING:
            return WAITING
        if self.fault:
            return BROKEN
        return REGRESSED if self.verdict == RunVerdict.REGRESSION else PASSED

    @property
    def fault(self) -> str:
        """In a few words, why the verdict cannot be relied on. Empty if it can."""
        if self.verdict == RunVerdict.FAILED:
            return "the analysis failed"
        if self.crashes:
            return "a benchmark failed"
        if self.strict and self.verdict == RunVerdict.NO_BASELINE:
            return "there is no baseline"
        return "results are missing" if self.strict and self.missing else ""

    @property
    def verdict(self) -> RunVerdict:
        """A run that waits to be judged again does not pass on its old verdict."""
        return RunVerdict(self.run.verdict) if self.run.analysed_at else RunVerdict.PENDING

    @property
    def crashes(self) -> list[str]:
        return [warning.message for warning in warnings_of(self.run) if warning.code == FAILED_RUN]

    @cached_property
    def judged(self) -> Judged:
        return Judged(None, []) if self.verdict == RunVerdict.PENDING else judgement_of(self.run)


@dataclass(frozen=True)
class CommitGate:
    commit: str
    # Worst first.
    runs: list[RunGate]

    @property
    def status(self) -> HTTPStatus:
        return self.runs[0].status


def gate_of_run(run: Run, *, strict: bool) -> RunGate:
    """What another run of the same commit and configuration measured is not missing."""
    gate = RunGate(run, strict)
    layouts = {run.layout_id}
    if run.commit:
        others = _runs_of(run.project, run.commit).filter(configuration=run.configuration_id)
        layouts.update(others.values_list("layout", flat=True)[:MAX_RUNS])
    series = series_of_layouts(layouts)
    gate.missing = _missing(gate, set[int]().union(*series.values()), beside=series[run.layout_id])
    return gate


def gate_of_commit(
    project: Project, commit: str, *, strict: bool, tags: Tags | None = None
) -> CommitGate | None:
    """None if the commit has no run with these tags."""
    found = _runs_of(project, commit).select_related("project", "configuration")[:MAX_RUNS]
    by_configuration = defaultdict(list)
    for run in found:
        if matches(run.configuration.tags, tags or {}):
            by_configuration[run.configuration_id].append(run)
    series = series_of_layouts(run.layout_id for run in found)
    gates = [gate for runs in by_configuration.values() for gate in _latest(runs, series, strict)]
    gates.sort(
        key=lambda gate: (STATUSES.index(gate.status), _WORST_FIRST.index(gate.verdict), not gate.missing)
    )
    return CommitGate(commit, gates) if gates else None


def _runs_of(project: Project, commit: str) -> QuerySet[Run]:
    runs = Run.objects.filter(IN_HISTORY, project=project, commit=commit, excluded=False)
    return runs.order_by("-started_at", "-id")


def _latest(newest_first: Sequence[Run], series: Mapping[int, Set[int]], strict: bool) -> list[RunGate]:
    """Of one configuration. A run is replaced once later ones have measured all that it did."""
    gates: list[RunGate] = []
    measured: set[int] = set()
    for run in newest_first:
        if not series[run.layout_id] <= measured:
            gates.append(RunGate(run, strict))
            measured |= series[run.layout_id]
    if compared := next((gate for gate in gates if gate.verdict not in _UNCOMPARED), None):
        compared.missing = _missing(compared, measured, beside=None)
    return gates


def _missing(gate: RunGate, measured: Set[int], beside: Set[int] | None) -> str:
    pair, project = gate.judged.brief, gate.run.project
    baseline = project.runs.filter(id__in=pair.baseline.runs[:1]).first() if pair else None
    if not baseline or not (absent := usual_series(baseline, beside) - measured):
        return ""
    names = series_names(project.id)
    return name_absent([names[id_] for id_ in absent], [names[id_] for id_ in measured])
