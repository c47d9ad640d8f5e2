"""Changes to stored runs and to settings. Each asks for a replay, and returns the tracks to wake."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.db.models import Q

from apps.alerts.delivery import outbox
from apps.analysis.models import Pin
from apps.analysis.text.wording import listed
from apps.detection.order import END, START, Position
from apps.formats.host import normalise_mitigations
from apps.formats.tags import clean_tags
from apps.inputs.errors import InputError, quote
from apps.inputs.notices import Notice
from apps.judging import queue
from apps.judging.alert_moves import before_deleting, follow_runs, keep_decisions, retitle
from apps.judging.models import StoredLoss
from apps.projects.models import Project
from apps.results.catalogue import lock_catalogue
from apps.results.models import IN_HISTORY, Metric, Run, Upload, history_runs
from apps.results.regrouping import hold_layouts, prune, regroup, retag
from apps.results.settings import MetricChange, ProjectChange, RunsChange, TagRenaming
from apps.results.studies import ensure_study, lock_study

# Runs deleted in one statement, which bounds the memory that deleting a project takes.
_BATCH = 2000


def set_excluded(run: Run, excluded: bool) -> set[int]:
    return change_runs(run.project, [run.id], RunsChange(excluded=excluded))


def delete_run(run: Run) -> set[int]:
    return delete_runs(run.project, [run.id])


@transaction.atomic
def change_runs(project: Project, ids: Collection[int], change: RunsChange) -> set[int]:
    """All of them or none. Raises InputError."""
    project, given = lock_catalogue(project), _columns_of(change)
    if "study" in change.model_fields_set:
        given["study_id"] = lock_study(ensure_study(project, change.study)).id if change.study else None
    runs = _held_runs(project, ids)
    if given.get("study_id") and (trial := next((run for run in runs if run.bisection_id), None)):
        raise InputError(f"Run {trial.id} belongs to a bisection, so it cannot join a study.")
    tags = {run: new for run in runs if (new := _tags_after(run, change)) != run.configuration.tags}
    runs = [run for run in runs if run in tags or any(getattr(run, name) != given[name] for name in given)]
    if not runs:
        return set()
    changed = Run.objects.filter(id__in=[run.id for run in runs])
    start, until = _leave_gaps(project, runs)
    outbox.report_again(project.id, {run.commit for run in runs})
    changed.update(**given)
    retag(project, tags)
    queue.judge_again(changed)
    keep_decisions(project, changed)
    follow_runs(project, changed)
    tracks = {run.track_id for run in runs} | set(changed.values_list("track", flat=True))
    only_excluded = change.model_fields_set == {"excluded"}
    verb = ("excluded" if change.excluded else "included") if only_excluded else "changed"
    return _replay(project, tracks, f"{_named(runs)} {verb}.", start, until)


@transaction.atomic
def delete_runs(project: Project, ids: Collection[int]) -> set[int]:
    """All of them or none. An upload's files go with the last of its runs. Raises InputError."""
    project = lock_catalogue(project)
    runs = _held_runs(project, ids)
    if not runs:
        return set()
    first, until = _leave_gaps(project, runs)
    outbox.report_again(project.id, {run.commit for run in runs})
    first = min(first, before_deleting(project, [run.id for run in runs]))
    for start in range(0, len(runs), _BATCH):
        batch = runs[start : start + _BATCH]
        Run.objects.filter(id__in=[run.id for run in batch]).delete()
        Upload.objects.filter(id__in={run.upload_id for run in batch}, runs=None).only("id").delete()
    return _replay(project, {run.track_id for run in runs}, f"{_named(runs)} deleted.", first, until)


@transaction.atomic
def delete_project(project: Project) -> None:
    project = _hold_all(project)
    project.alerts.all().delete()
    while ids := list(project.runs.values_list("id", flat=True)[:_BATCH]):
        Run.objects.filter(id__in=ids).delete()
    project.delete()


@transaction.atomic
def change_project(project: Project, change: ProjectChange) -> set[int]:
    project = _hold_all(project)
    moving_tags, branches = set(project.moving_tags), (project.main_branches, set(project.tracked_branches))
    for name, value in change.model_dump(exclude_unset=True).items():
        setattr(project, name, value if value is not None or name == "raw_retention_days" else "")
    project.moving_tags = list(dict.fromkeys(name.strip() for name in project.moving_tags))
    project.main_branch = project.main_branch.strip().removeprefix("refs/heads/")
    project.save()
    tracks = set()
    if set(project.moving_tags) != moving_tags:
        regrouped = regroup(project, {one: one.tags for one in project.configurations.all()})
        tracks = _replay_whole(project, regrouped, "The moving tags were changed.")
    if (project.main_branches, set(project.tracked_branches)) != branches:
        every = set(project.tracks.values_list("id", flat=True))
        tracks |= _replay_whole(project, every, "The main branch or the tracked branches were changed.")
    return tracks


@transaction.atomic
def adopt_main_branch(run: Run) -> None:
    """Make a run's branch the main one, and say so on that run."""
    if lock_catalogue(run.project).main_branch:
        return
    change_project(run.project, ProjectChange(main_branch=run.branch))
    notice = Notice(
        "main_branch_adopted",
        f"The project had no run of main or master, so {run.branch} is now its main branch. "
        "The project's settings can change that.",
    )
    Run.objects.filter(id=run.id).update(warnings=[*run.warnings, asdict(notice)])


@transaction.atomic
def change_metric(metric: Metric, change: MetricChange) -> set[int]:
    project = _hold_all(metric.project)
    metric.refresh_from_db()
    given = {
        name: "" if value is None else value for name, value in change.model_dump(exclude_unset=True).items()
    }
    changed = {name: value for name, value in given.items() if value != getattr(metric, name)}
    if changed:
        Metric.objects.filter(id=metric.id).update(**changed, configured=True)
    edits = {
        "alerts": f"Alerts for {metric.name} were turned {'on' if change.alerts else 'off'}.",
        "better": f"The direction of {metric.name} was changed.",
        "min_effect_pct": f"The minimum effect of {metric.name} was set to {change.min_effect_pct:g}%.",
    }
    if not (edit := " ".join(text for name, text in edits.items() if name in changed)):
        return set()
    tracks = set(project.tracks.values_list("id", flat=True))
    return _replay(project, tracks, edit)


@transaction.atomic
def rename_tag_value(project: Project, renaming: TagRenaming) -> set[int]:
    """Configurations that become equal are merged."""
    project = _hold_all(project)
    tag = renaming.tag
    new = normalise_mitigations(renaming.new) if tag == "mitigations" else renaming.new
    found = [one for one in project.configurations.all() if one.tags.get(tag) == renaming.old]
    if not found:
        raise InputError(f"from: no run has {quote(renaming.old)} as its {quote(tag)}")
    new_tags = {one: clean_tags((one.tags | {tag: new}).items(), settings.UPLOAD_LIMITS) for one in found}
    for channel in project.channels.all():
        if new and channel.tags.get(tag) == renaming.old:
            channel.tags[tag] = new.strip()
            channel.save(update_fields=["tags"])
    tracks = _replay_whole(project, regroup(project, new_tags), f"A value of {tag} was renamed.")
    retitle(project, renaming.old)
    return tracks


def _hold_all(project: Project) -> Project:
    """Keep the project's uploads and judging waiting until the transaction ends. Returns it as it now is."""
    project = lock_catalogue(project)
    queue.hold_tracks(project.tracks.values("id"))
    hold_layouts(project)
    return project


def _held_runs(project: Project, ids: Collection[int]) -> list[Run]:
    _hold_all(project)
    runs = list(project.runs.filter(id__in=ids).select_related("configuration", "study").order_by("id"))
    if missing := set(ids).difference(run.id for run in runs):
        raise InputError(f"There is no run {min(missing)} in {project.slug}.")
    return runs


def _columns_of(change: RunsChange) -> dict[str, object]:
    commit, branch = (change.commit or "").strip(), (change.branch or "").strip().removeprefix("refs/heads/")
    columns = {"commit": commit, "branch": branch, "excluded": change.excluded}
    return {name: value for name, value in columns.items() if name in change.model_fields_set}


def _tags_after(run: Run, change: RunsChange) -> dict[str, str]:
    limits = settings.UPLOAD_LIMITS
    given = clean_tags([(name, value or "-") for name, value in change.tags.items()], limits)
    removed = clean_tags(
        [(name, "-") for name, value in change.tags.items() if not (value or "").strip()], limits
    )
    if "mitigations" in given:
        given["mitigations"] = normalise_mitigations(given["mitigations"])
    return clean_tags(
        [one for one in (run.configuration.tags | given).items() if one[0] not in removed], limits
    )


def _leave_gaps(project: Project, runs: Sequence[Run]) -> tuple[Position, Position]:
    """Before these runs leave their places. Returns the first and the last position that this bears on."""
    ids, positions = [run.id for run in runs], [Position.of(run) for run in runs]
    # A later run's place may have depended on these. Placing the next one again sees to all that follow.
    firsts = {
        (run.track_id, project.history_of(run.branch)): run for run in sorted(runs, key=_start, reverse=True)
    }
    for (track_id, history), run in firsts.items():
        if history is not None:
            later = history_runs(project, history, track_id).filter(started_at__gte=run.started_at)
            following = later.exclude(id__in=ids).order_by("started_at", "id").values("id")[:1]
            Run.objects.filter(id__in=following).update(placed=False)
    repeats = queue.branch_runs({run.track_id for run in runs}).exclude(id__in=ids)
    commits = {run.commit for run in runs} - {""}
    queue.judge_again(repeats.filter(Q(commit__in=commits) | Q(base_commit__in=commits)))
    return min(positions), END if Pin.objects.filter(run__in=ids).exists() else max(positions)


def _start(run: Run) -> datetime:
    return run.started_at


def _replay(
    project: Project, tracks: set[int], edit: str, start: Position = START, until: Position = END
) -> set[int]:
    # With a layout gone, its configuration has fewer chances of a false alarm at every later run.
    until = END if prune(project) else until
    tracks &= set(project.tracks.values_list("id", flat=True))
    queue.ask_for_replay(tracks, edit, start, until)
    queue.show_as_pending(tracks, start)
    return tracks


def _replay_whole(project: Project, tracks: set[int], edit: str) -> set[int]:
    """After runs moved between these tracks or their configurations, or into another history."""
    runs = Run.objects.filter(track__in=tracks)
    StoredLoss.objects.filter(history__track__in=tracks).delete()
    follow_runs(project, runs)
    runs.update(placed=False)
    # A run of what is now a side branch has no other way to be judged again.
    histories = {
        name for name in set(runs.values_list("branch", flat=True)) if project.history_of(name) is not None
    }
    queue.judge_again(runs.filter(IN_HISTORY).exclude(branch__in=histories))
    return _replay(project, tracks, edit)


def _named(runs: Sequence[Run]) -> str:
    ids = listed(str(run.id) for run in runs)
    return f"Run {ids} was" if len(runs) == 1 else f"Runs {ids} were"
