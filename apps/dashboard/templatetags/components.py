"""The small parts that pages are made of."""

from collections.abc import Collection, Mapping
from urllib.parse import quote, urlencode

from django.template import Library, RequestContext
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator

from apps.alerts.models import ACTIVE
from apps.analysis.compare.selection import selecting
from apps.analysis.text import wording
from apps.analysis.text.settings import other_facts, settings_among
from apps.dashboard.charts.picks import family
from apps.formats.settings import SETTING
from apps.projects.access import is_site_admin
from apps.projects.origin import site_command
from apps.results.models import Run, RunVerdict
from apps.results.tags import Changed, Tags, ordered

register = Library()
register.filter(wording.tag_list)
register.filter(selecting)
register.filter(settings_among)
register.filter(other_facts)

NAME_CHARS = 24

_CHIP = '<span class="tag"><span class="name">{}</span> {}</span> '
_CHANGED_CHIP = '<span class="tag changed"><span class="name">{}</span> {} → {}</span> '


@register.filter
def verdict(value: str) -> str:
    """A badge that tells verdicts apart by word and icon, as well as by colour."""
    return format_html('<span class="verdict {}">{}</span>', value, RunVerdict(value).label.capitalize())


@register.filter
def active(state: str) -> bool:
    return state in ACTIVE


@register.filter
def chips(tags: Tags) -> str:
    return cause_chips(tags or {"": "no tags"}, {})


@register.filter
def changed_chips(changed: Changed) -> str:
    return cause_chips({}, changed)


@register.simple_tag
def cause_chips(tags: Tags, changed: Changed) -> str:
    """The tags that changed, then the others."""
    moves = ((name, *map(wording.tag_value, values)) for name, values in changed.items())
    return format_html(
        '<span class="tags">{}{}</span>',
        format_html_join("", _CHANGED_CHIP, moves),
        format_html_join("", _CHIP, ordered(_omit(tags, changed)).items()),
    )


@register.filter
def without(tags: Tags, shared: Collection[str]) -> Tags:
    """The tags that tell a configuration from the others in a list; all of them if none does."""
    return _omit(tags, shared) or tags


@register.filter
def as_query(tags: Tags, name: str) -> str:
    return urlencode(family(name, tags))


@register.filter
def study_query(run: Run) -> str:
    """What keeps a link from a run within its study."""
    return f"&{urlencode({'study': run.study.name})}" if run.study else ""


@register.filter
def entries(mapping: Mapping[str, str]) -> list[tuple[str, str]]:
    """In a template, `facts.items` would find a fact that is named `items`."""
    return sorted(mapping.items())


@register.filter
def setting_entries(facts: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(name.removeprefix(SETTING), value) for name, value in entries(facts) if name.startswith(SETTING)]


@register.simple_tag(takes_context=True)
def commit_link(context: RequestContext, commit: str) -> str:
    """GitHub, GitLab and Gitea all answer at REPOSITORY/commit/ID."""
    short = Truncator(wording.short_commit(commit)).chars(NAME_CHARS)
    repository = context["project"].repository_url.rstrip("/").removesuffix(".git")
    if repository.startswith(("https://", "http://")):
        url = f"{repository}/commit/{quote(commit, safe='')}"
        return format_html(
            '<a class="mono nowrap" href="{}" title="{}" rel="noreferrer">{}</a>', url, commit, short
        )
    return format_html('<span class="mono nowrap" title="{}">{}</span>', commit, short)


@register.inclusion_tag("dashboard/parts/snippet.html")
def snippet(text: str, label: str = "the command") -> dict[str, str]:
    """Text to paste elsewhere, with a button that copies it."""
    return {"text": text, "label": label}


@register.simple_tag(takes_context=True)
def section(context: RequestContext, address: str, exact: bool = False) -> str:
    """The attributes of a link to a section of the project, which mark it while the visitor is there."""
    url = context["project"].get_absolute_url() + address
    here = context.request.path == url if exact else context.request.path.startswith(url)
    if context.get("in_study"):
        here = address == "studies/"
    return format_html('href="{}" aria-current="page"' if here else 'href="{}"', url)


@register.simple_tag(takes_context=True)
def command(context: RequestContext, *words: str) -> str:
    """A command to run on the server, whose paths only a site admin is shown."""
    shown = site_command(" ".join(words), show_path=is_site_admin(context["user"]))
    return format_html("<code>{}</code>", shown)


def _omit(tags: Tags, names: Collection[str]) -> Tags:
    return {name: value for name, value in tags.items() if name not in names}
