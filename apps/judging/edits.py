"""Changes to stored runs and to settings, which verdicts and alerts must follow.

Each leaves the runs that it bears on pending, and returns their tracks for the caller to wake.
"""

from django.conf import settings
from django.db import transaction

from apps.alerts.upkeep import after_regrouping, before_deleting
from apps.analysis import queue
from apps.formats.host import normalise_mitigations
from apps.formats.tags import clean_tags
from apps.inputs.errors import InputError, quote
from apps.projects.models import Project
from apps.results.models import Metric, Run, RunVerdict, Upload
from apps.results.regrouping import hold_still, prune, regroup
from apps.results.settings import MetricChange, ProjectChange, TagRenaming

# Runs deleted in one statement, which bounds the memory that deleting a project takes.
_BATCH = 2000


@transaction.atomic
def set_excluded(run: Run, excluded: bool) -> set[int]:
    queue.revise(run.track_id)
    other = Run.objects.filter(id=run.id, excluded=not excluded)
    other.update(excluded=excluded, analysed_at=None, verdict=RunVerdict.PENDING)
    return {run.track_id}


@transaction.atomic
def delete_run(run: Run) -> set[int]:
    """Its upload's files go with the last of that upload's runs."""
    project = hold_still(run.project)
    for current in project.runs.filter(id=run.id):
        before_deleting(current)
        current.delete()
    Upload.objects.filter(id=run.upload_id, runs=None).delete()
    prune(project)
    return {run.track_id}


@transaction.atomic
def delete_project(project: Project) -> None:
    project = hold_still(project)
    project.alerts.all().delete()
    while ids := list(project.runs.values_list("id", flat=True)[:_BATCH]):
        Run.objects.filter(id__in=ids).delete()
    project.delete()


@transaction.atomic
def change_project(project: Project, change: ProjectChange) -> set[int]:
    project = hold_still(project)
    moving_tags, branches = set(project.moving_tags), project.main_branches
    for name, value in change.model_dump(exclude_unset=True).items():
        setattr(project, name, value if value is not None or name == "raw_retention_days" else "")
    project.moving_tags = list(dict.fromkeys(name.strip() for name in project.moving_tags))
    project.main_branch = project.main_branch.strip().removeprefix("refs/heads/")
    project.save()
    tracks = set()
    if set(project.moving_tags) != moving_tags:
        tracks = regroup(project, {one: one.tags for one in project.configurations.all()})
    if project.main_branches != branches:
        tracks = set(project.tracks.values_list("id", flat=True))
    return _settled(project, tracks)


@transaction.atomic
def change_metric(metric: Metric, change: MetricChange) -> set[int]:
    project = hold_still(metric.project)
    given = {
        name: "" if value is None else value for name, value in change.model_dump(exclude_unset=True).items()
    }
    judged_by = {name for name, value in given.items() if value != getattr(metric, name)} - {"unit"}
    if given:
        Metric.objects.filter(id=metric.id).update(**given)
    tracks = set(project.tracks.values_list("id", flat=True)) if judged_by else set()
    for track_id in tracks:
        queue.requeue(queue.newest_first(track_id))
    return tracks


@transaction.atomic
def rename_tag_value(project: Project, renaming: TagRenaming) -> set[int]:
    """Configurations that become equal are merged."""
    project = hold_still(project)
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
    return _settled(project, regroup(project, new_tags))


def _settled(project: Project, tracks: set[int]) -> set[int]:
    if tracks:
        after_regrouping(tracks)
        prune(project)
    return tracks
