"""Stores and reads the files beside a run."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from apps.formats.attachments import read_attachments
from apps.formats.gzipped import too_large
from apps.formats.source import Source
from apps.inputs.errors import ConflictError, TooLargeError, quote
from apps.inputs.notices import Notice
from apps.results.models import Attachment, Run

# Of one run, whose page lists them all.
MAX_ATTACHMENTS = 100
# Of one upload: its runs times its attachments.
MAX_COPIES = 10_000


@dataclass(frozen=True)
class Attached:
    created: int
    # The names that a run had already, for another content.
    taken: list[str]


def attachments_of(run: Run) -> QuerySet[Attachment]:
    return run.attachments.defer("content").order_by("name")


def get_attachment(run: Run, name: str) -> Attachment:
    found = run.attachments.filter(name=name).first() if "\0" not in name else None
    if not found:
        raise Http404(f"Run {run.id} has no attachment {quote(name)}.")
    return found


def content_of(attachment: Attachment) -> bytes:
    return zlib.decompress(attachment.content)


def put_attachments(run: Run, files: Sequence[Source], *, may_replace: bool) -> tuple[list[str], int]:
    """Their names as stored, and how many of them are new."""
    ready = read_attachments(files, settings.UPLOAD_LIMITS)
    done = _attach([run.id], ready, replace=may_replace)
    if done.taken and not may_replace:
        raise ConflictError(
            f"Run {run.id} has another attachment named {quote(done.taken[0])}. Choose a new name; "
            "replacing one needs a token with the admin scope, or the editor role."
        )
    return [file.name for file in ready], done.created


def check_copies(files: Sequence[Source], runs: int) -> None:
    """Each run of an upload stores its own copy."""
    limit, advice = settings.UPLOAD_LIMITS.body_bytes, "attach less, or to single runs"
    if len(files) > MAX_ATTACHMENTS or runs * len(files) > MAX_COPIES:
        raise TooLargeError(
            f"the limits are {MAX_ATTACHMENTS} attachments a run and {MAX_COPIES:,} an upload; {advice}"
        )
    if runs * sum(len(file.data) for file in files) > limit:
        raise too_large(f"kept with each of {runs:,} runs, what is attached", limit, advice)


def attach_to_upload(runs: Collection[Run], files: Sequence[Source]) -> list[Notice]:
    """An upload that comes again adds what its runs lack, and replaces nothing."""
    taken = _attach({run.id for run in runs}, files, replace=False).taken
    return [
        Notice("attachment_kept", f"The run was stored before with another {quote(name)}, which stays.")
        for name in taken
    ]


@transaction.atomic
def _attach(run_ids: Collection[int], files: Sequence[Source], *, replace: bool) -> Attached:
    # The locks make racing requests take turns at the limits.
    locked = Run.objects.filter(id__in=run_ids).order_by("id").select_for_update(no_key=True)
    held = list(locked.values_list("id", flat=True))
    if not held:
        raise Http404("The run was deleted meanwhile.")
    stored = Attachment.objects.filter(run__in=held)
    sizes: dict[int, dict[str, int]] = defaultdict(dict)
    for run_id, name, size in stored.values_list("run", "name", "size"):
        sizes[run_id][name] = size
    new, taken, now = [], [], timezone.now()
    for file in files:
        content, size = zlib.compress(file.data, 1), len(file.data)
        others = stored.filter(name=file.name).exclude(content=content)
        if differing := [one.run_id for one in others.iterator(1) if content_of(one) != file.data]:
            taken.append(file.name)
        if differing and replace:
            others.update(content=content, size=size, created_at=now)
        for run_id in held:
            if file.name not in sizes[run_id]:
                new.append(
                    Attachment(run_id=run_id, name=file.name, size=size, content=content, created_at=now)
                )
            if replace or run_id not in differing:
                sizes[run_id][file.name] = size
    for own in sizes.values():
        _check_room(own.values())
    Attachment.objects.bulk_create(new, batch_size=100)
    return Attached(len(new), taken)


def _check_room(sizes: Collection[int]) -> None:
    if len(sizes) > MAX_ATTACHMENTS:
        raise TooLargeError(f"a run can have {MAX_ATTACHMENTS} attachments; remove one first")
    if sum(sizes) > (limit := settings.UPLOAD_LIMITS.body_bytes):
        raise too_large("all that is attached to the run", limit, "remove something first")
