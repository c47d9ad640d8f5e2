"""The search box: each word must be part of a tag, or name the run by its commit, branch or number."""

from collections.abc import Sequence
from typing import Annotated

from django.db.models import Prefetch, Q
from pydantic import Field

from apps.analysis.inventory import Span
from apps.analysis.models import Judgement
from apps.inputs.errors import InputError
from apps.inputs.validation import Prose
from apps.projects.models import Project
from apps.results.models import Run
from apps.results.reads import RunQuery, filter_runs, page_of_runs
from apps.results.tags import Tags

# Room for the longest tag with its name.
SearchText = Annotated[Prose, Field(max_length=500)]
# Each word lists its configurations in the query, and a database takes only so many parameters.
MAX_WORDS = 10
MAX_ID_DIGITS = 9


class RunSearch(RunQuery):
    q: SearchText = ""


def search_runs(project: Project, query: RunSearch) -> tuple[list[Run], str | None]:
    """A page of runs with all that their table shows, and the cursor of the next page."""
    runs = filter_runs(project, query).prefetch_related(
        Prefetch("judgement", Judgement.objects.defer("figures"))
    )
    configurations = project.configurations.values_list("id", "tags")
    for word in _words(query.q):
        tagged = [id_ for id_, tags in configurations if _has(tags, word)]
        found = Q(configuration__in=tagged) | Q(commit__istartswith=word) | Q(branch__icontains=word)
        if word.isdecimal() and len(word) <= MAX_ID_DIGITS:
            found |= Q(id=int(word))
        runs = runs.filter(found)
    return page_of_runs(runs, query)


def search_configurations(configurations: Sequence[Span], text: str) -> list[Span]:
    words = _words(text)
    return [each for each in configurations if all(_has(each.tags, word) for word in words)]


def _words(text: str) -> list[str]:
    words = [word.removeprefix("#") or word for word in text.split()]
    if len(words) > MAX_WORDS:
        raise InputError(f"A search takes at most {MAX_WORDS} words.")
    return words


def _has(tags: Tags, word: str) -> bool:
    return any(word.casefold() in f"{name}={value}".casefold() for name, value in tags.items())
