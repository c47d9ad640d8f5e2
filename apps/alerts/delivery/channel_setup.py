"""Creating and changing channels, for the API and the pages alike."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db import transaction
from pydantic import Field, ValidationError

from apps.alerts.delivery.channels import KINDS
from apps.alerts.delivery.channels.base import Target
from apps.alerts.delivery.sending import disable, resume
from apps.alerts.models import Channel, Severity
from apps.inputs.errors import InputError
from apps.inputs.validation import Input, Text, explain, unknown_field
from apps.projects.models import Project

# Every alert is written once for each of them, within its run's analysis.
MAX_CHANNELS = 50

M = TypeVar("M", bound=Input)


class ChannelOptions(Input):
    """What every kind of channel has."""

    name: Annotated[Text, Field(max_length=200)] = ""
    tags: dict[Text, Text] = Field({}, max_length=64, description="Only configurations with all these tags.")
    min_severity: Severity = Field(next(iter(Severity)), description="Only alerts at least this severe.")
    enabled: bool = True


def create(project: Project, given: Mapping[str, Any], *, site_admin: bool) -> Channel:
    """Raises InputError, or PermissionDenied for a kind that only site admins may set up."""
    kind = given.get("kind")
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError(f"kind: give one of {', '.join(KINDS)}")
    if project.channels.count() >= MAX_CHANNELS:
        raise InputError(f"A project can have {MAX_CHANNELS} channels. Delete one first.")
    options, fields = _split(given, KINDS[kind])
    config = _checked_config(KINDS[kind], fields, site_admin)
    return project.channels.create(kind=kind, config=config, **_read(ChannelOptions, options).model_dump())


@transaction.atomic
def change(channel: Channel, given: Mapping[str, Any], *, site_admin: bool) -> None:
    """Set the fields that are given. Raises as `create` does."""
    if given.get("kind", channel.kind) != channel.kind:
        raise InputError("kind: a channel's kind cannot change; create another channel")
    options, fields = _split(given, KINDS[channel.kind])
    changes = _read(ChannelOptions, options).model_dump(exclude_unset=True)
    if fields:
        changes["config"] = _checked_config(KINDS[channel.kind], channel.config | fields, site_admin)
    if changes.get("enabled"):
        changes["disabled_reason"] = ""
    Channel.objects.filter(id=channel.id).update(**changes)
    if channel.enabled and changes.get("enabled") is False:
        disable(channel.id)
    elif changes.get("config", channel.config) != channel.config:
        resume(channel.id)
    channel.refresh_from_db()


def _split(given: Mapping[str, Any], kind: type[Target]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options that all kinds share, and the fields of this kind."""
    known = ["kind", *kind.model_fields, *ChannelOptions.model_fields]
    for name in given:
        if name not in known:
            raise unknown_field(name, known)
    options = {name: value for name, value in given.items() if name in ChannelOptions.model_fields}
    return options, {name: value for name, value in given.items() if name in kind.model_fields}


def _checked_config(kind: type[Target], fields: Mapping[str, Any], site_admin: bool) -> dict[str, Any]:
    if kind.site_admins_only and not site_admin:
        raise PermissionDenied(f"Only a signed-in site admin may set up a channel of the kind {kind.kind}.")
    target = _read(kind, fields)
    target.check()
    return target.model_dump()


def _read(model: type[M], given: Mapping[str, Any]) -> M:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise explain(error) from None
