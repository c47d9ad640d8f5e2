"""What a run's page and its gate say of its baseline: why there is none, or which it was."""

from collections import Counter
from collections.abc import Iterable, Iterator

from apps.analysis.inventory import Inventory
from apps.analysis.models import BaselineKind, BaseMatch, Judgement, SweepBaseline
from apps.analysis.text.wording import change_list, listed, place, short_commit, tag_value
from apps.detection.family import differing
from apps.detection.order import Position
from apps.inputs.notices import Notice
from apps.results.models import Run, history_runs, runs_before
from apps.results.tags import changed

_KINDS = {
    BaselineKind.LINE: "the level up to run {run}",
    BaselineKind.FROZEN: "run {run}, the level that an open alert has frozen",
    BaselineKind.PINNED: "the pinned level, up to run {run}",
}


def why_no_baseline(run: Run, inventory: Inventory) -> str:
    project, tags, moving = run.project, run.configuration.tags, run.project.moving_tags
    if run.study_id or run.bisection_id:
        return f"The runs of a {'study' if run.study_id else 'bisection'} are not judged against a baseline."
    history = project.history_of(run.branch)
    if history is None:
        target = project.target_of(run.base_branch) or "the main branch"
        return (
            f"Runs of the branch {run.branch} are judged against {target}, which has none of these results "
            f"yet. If {run.branch} is your main branch, or should be tracked, say so in the settings."
        )
    earlier = history_runs(project, history, run.track_id).filter(runs_before(Position.of(run)))
    if earlier.filter(excluded=True).exists() and not earlier.filter(excluded=False).exists():
        return "All earlier runs of its track are excluded, so there is nothing to judge it against."
    if earlier.exists():
        return "No earlier run of its line has any of these workloads, metrics and concurrencies."
    if history:
        return f"This is its track's first run of the branch {history}, which has a history of its own."
    others = [span for span in inventory.configurations({}) if not differing(span.tags, tags) <= set(moving)]
    if not others:
        return "This is the first run, so there is nothing to judge it against yet."
    others = [span for span in others if span.first < Position.of(run)] or others
    nearest = min(reversed(others), key=lambda span: len(differing(span.tags, tags)))
    apart = {name: values for name, values in changed(nearest.tags, tags).items() if name not in moving}
    how = listed(
        f"{name} ({tag_value(old)} there, {tag_value(new)} here)" for name, (old, new) in apart.items()
    )
    return (
        f"This is the first run of its track. The nearest configuration differs in {how}. To judge one "
        f"against the other, add {listed(apart)} to the project's moving tags, or compare the two."
    )


def baseline_notices(run: Run, judgement: Judgement, apart: Iterable[SweepBaseline]) -> Iterator[Notice]:
    if judgement.base_match:
        yield from _of_branch(run, judgement)
    groups = list(apart)
    baselines_of = Counter(tuple(sweep) for one in groups for sweep in one.sweeps)
    for one in groups:
        if one.kind != BaselineKind.LINE or one.baseline_run_id != judgement.baseline_run_id:
            names, old = listed(place(*sweep) for sweep in one.sweeps), one.baseline_run.configuration.tags
            since = change_list(changed(old, run.configuration.tags))
            against = _KINDS[BaselineKind(one.kind)].format(run=one.baseline_run_id)
            verb = "is" if len(one.sweeps) == 1 else "are"
            if any(baselines_of[tuple(sweep)] > 1 for sweep in one.sweeps):
                names, verb = f"Some points of {names}", "are"
            yield Notice("own_baseline", f"{names} {verb} judged against {against}{since and f' ({since})'}.")


def _of_branch(run: Run, judgement: Judgement) -> Iterator[Notice]:
    history = run.project.target_of(run.base_branch)
    target, base = history or run.project.main_branch or "the main branch", short_commit(run.base_commit)
    up_to = f", up to run {judgement.baseline_run_id}" if judgement.baseline_run_id else ""
    if run.base_branch and run.project.history_of(run.base_branch) is None:
        yield Notice(
            "target_untracked", f"Its target {run.base_branch} is not tracked, so {target} stands in."
        )
    if judgement.base_match == BaseMatch.COMMIT:
        yield Notice("branch_baseline", f"It was judged against {target} at its merge base {base}{up_to}.")
    elif judgement.base_match == BaseMatch.DATE:
        when = f"the date of its merge base {base}".strip()
        yield Notice("branch_baseline", f"It was judged against {target} at {when}{up_to}.")
    elif base or run.base_committed_at:
        why = (
            "is older than the history"
            if run.base_committed_at
            else "was never measured, and came with no date"
        )
        yield Notice(
            "base_unknown",
            f"Its merge base {base and f'{base} '}{why}, so it was judged against {target} as it now "
            f"is{up_to}. What that gained or lost since the branch left it counts as the branch's doing.",
        )
    else:
        yield Notice(
            "branch_baseline", f"It was judged against {target} as it was when the run began{up_to}."
        )
    alerts = run.track.alerts.filter(branch=history, kind="regression", state__in=("open", "acknowledged"))
    if ids := list(alerts.order_by("id").values_list("id", flat=True)):
        which = f"{'an open alert' if len(ids) == 1 else 'open alerts'} ({listed(map(str, ids))})"
        yield Notice(
            "target_has_alert",
            f"{target[0].upper()}{target[1:]} has {which}, which this verdict is not about.",
        )
