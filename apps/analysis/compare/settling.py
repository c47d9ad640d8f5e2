"""Whether a study that runs in rounds needs another."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

from django.db.models import Max

from apps.analysis.answers.pair import Pair, PairWorkload
from apps.analysis.compare.comparing import compare
from apps.analysis.metric_order import by_interest
from apps.analysis.queries import CompareQuery
from apps.analysis.text.reports import pair_text
from apps.inputs.errors import InputError
from apps.inputs.notices import Notice
from apps.projects.models import Project
from apps.stats.noise import Noise
from apps.stats.verdicts import Verdict


@dataclass(frozen=True)
class Rounds:
    # 0 before the first.
    last_round: int
    # `unjudged` where more rounds like the last would settle nothing; the warnings say why.
    state: Literal["open", "settled", "unjudged"]
    # The metric that decides, and its worst verdict.
    metric: str | None
    verdict: Verdict | None
    # The comparisons of all metrics, as plain text.
    report: str
    warnings: list[Notice]


def rounds_of(project: Project, query: CompareQuery) -> Rounds:
    """Only what the last round measured counts: more rounds would add nothing to the rest."""
    if not query.study:
        raise InputError("study: name the study whose rounds are meant")
    runs = project.runs.filter(study__name=query.study)
    last = runs.aggregate(last=Max("round"))["last"]
    if last is None or not (query.baseline or query.candidate):
        return Rounds(last or 0, "open", None, None, "", [])
    latest = set(runs.filter(round=last).values_list("id", flat=True))
    comparison = compare(project, query.model_copy(update={"metric": None}))
    pairs = [pair for pair in comparison.pairs if _measured(pair, latest)]
    sweeps = [sweep for pair in pairs for sweep in _measured(pair, latest)]
    report, directed = "\n".join(map(pair_text, pairs)), by_interest(s.metric for s in sweeps if s.better)
    metric = query.metric or next(iter(directed), None)
    if metric not in directed:
        return Rounds(last, "unjudged", metric, None, report, [*comparison.warnings, _why(sweeps, metric)])
    verdicts = {sweep.verdict for sweep in sweeps if sweep.metric == metric}
    worst = min(verdicts, key=list(Verdict).index)
    return Rounds(last, "open" if Verdict.INCONCLUSIVE in verdicts else "settled", metric, worst, report, [])


def _measured(pair: Pair, runs: Container[int]) -> list[PairWorkload]:
    paired = (sweep for sweep in pair.workloads if sweep.noise == Noise.PAIRED)
    return [sweep for sweep in paired if any(point.candidate_run in runs for point in sweep.points)]


def _why(sweeps: list[PairWorkload], metric: str | None) -> Notice:
    if not sweeps:
        return Notice("no_match", "The sides have no workload, metric and concurrency in their last round.")
    if metric and metric not in (names := by_interest(sweep.metric for sweep in sweeps)):
        return Notice("no_match", f"The last round has no {metric}; it has {', '.join(names)}.")
    return Notice(
        "direction_unknown",
        f"It is not known whether {metric or sweeps[0].metric} should be high or low. "
        "Set that in the project's settings.",
    )
