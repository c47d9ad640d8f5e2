"""The small parts that pages are made of."""

from django.template import Library, RequestContext
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe

from apps.results.models import RunVerdict
from apps.results.tags import Changed, Tags, ordered

register = Library()


@register.filter
def verdict(value: str) -> str:
    """A badge that tells verdicts apart by word and icon, as well as by colour."""
    return format_html('<span class="verdict {}">{}</span>', value, RunVerdict(value).label.capitalize())


@register.filter
def chips(tags: Tags) -> str:
    each = format_html_join(
        " ", '<span class="tag"><span class="name">{}</span> {}</span>', ordered(tags).items()
    )
    return format_html('<span class="tags">{}</span>', each or mark_safe('<span class="tag">no tags</span>'))


@register.filter
def changed_chips(changed: Changed) -> str:
    rows = ((name, old or "(none)", new or "(none)") for name, (old, new) in changed.items())
    each = format_html_join(
        " ", '<span class="tag changed"><span class="name">{}</span> {} → {}</span>', rows
    )
    return format_html('<span class="tags">{}</span>', each)


@register.inclusion_tag("dashboard/parts/snippet.html")
def snippet(text: str, label: str = "the command") -> dict[str, str]:
    """Text to paste elsewhere, with a button that copies it."""
    return {"text": text, "label": label}


@register.simple_tag(takes_context=True)
def section(context: RequestContext, address: str, exact: bool = False) -> str:
    """The attributes of a link to a section of the project, which mark it while the visitor is there."""
    url = context["project"].get_absolute_url() + address
    here = context.request.path == url if exact else context.request.path.startswith(url)
    return format_html('href="{}" aria-current="page"' if here else 'href="{}"', url)
