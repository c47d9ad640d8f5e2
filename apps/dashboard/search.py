"""The search box: each word must be part of a tag, or name the run by its commit, branch or number."""

import re
from collections.abc import Sequence
from typing import Annotated

from django.db.models import Prefetch, Q, QuerySet
from pydantic import Field

from apps.analysis.models import Judgement
from apps.analysis.pins import pinned_runs
from apps.inputs.errors import InputError
from apps.inputs.validation import Prose
from apps.projects.models import Project
from apps.results.models import Run
from apps.results.reads import RunQuery, filter_runs, page_of_runs
from apps.results.spans import Span
from apps.results.tags import Tags

# Room for the longest tag with its name.
SearchText = Annotated[Prose, Field(max_length=500)]
# Each word lists its configurations in the query, and a database takes only so many parameters.
MAX_WORDS = 10
MAX_ID_DIGITS = 9
# Git shortens a hash to no fewer digits by default. Fewer would match by chance.
LEAST_HASH_DIGITS = 7

_HASH = re.compile(f"[0-9a-f]{{{LEAST_HASH_DIGITS},64}}", re.IGNORECASE)
# As the pages write them, and so as people paste them.
_NAMED_RUN = re.compile(r"(?<!\S)run\s*#?([0-9]+)[,.:;]?(?!\S)", re.IGNORECASE)
_NAMED_COMMIT = re.compile(r"(?<!\S)commit\s+(?=\S)", re.IGNORECASE)


class RunSearch(RunQuery):
    q: SearchText = ""
    # Whether it is the baseline of its track now.
    pinned: bool | None = None


def search_runs(project: Project, query: RunSearch, *among: Q) -> tuple[list[Run], str | None]:
    """A page of runs with all that their table shows, and the cursor of the next page."""
    judgements = Prefetch("judgement", Judgement.objects.defer("figures"))
    return page_of_runs(matching_runs(project, query).filter(*among).prefetch_related(judgements), query)


def matching_runs(project: Project, query: RunSearch) -> QuerySet[Run]:
    runs = filter_runs(project, query)
    configurations = project.configurations.values_list("id", "tags")
    if query.pinned is not None:
        pinned = Q(id__in=pinned_runs(project))
        runs = runs.filter(pinned if query.pinned else ~pinned)
    for number in _NAMED_RUN.findall(query.q)[:MAX_WORDS]:
        runs = runs.filter(_numbered(number))
    for word in _words(_NAMED_RUN.sub("", query.q)):
        tagged = [id_ for id_, tags in configurations if _has(tags, word)]
        found = Q(configuration__in=tagged) | Q(commit__istartswith=word) | Q(branch__icontains=word)
        runs = runs.filter(found | _numbered(word) | _stored_shorter(word))
    return runs


def search_configurations(configurations: Sequence[Span], text: str) -> list[Span]:
    words = _words(text)
    return [each for each in configurations if all(_has(each.tags, word) for word in words)]


def _numbered(word: str) -> Q:
    return Q(id__in=[int(word)] if word.isdecimal() and len(word) <= MAX_ID_DIGITS else [])


def _stored_shorter(word: str) -> Q:
    """A job that uploads `git rev-parse --short` is searched with the whole hash."""
    starts = [word[:size] for size in range(LEAST_HASH_DIGITS, len(word))] if _HASH.fullmatch(word) else []
    return Q(commit__in=[spelled for start in starts for spelled in (start.lower(), start.upper())])


def _words(text: str) -> list[str]:
    """Without the marks between tags, as in "kernel 6.8, allocator glibc" or "6.8 · glibc"."""
    parts = (part for part in _NAMED_COMMIT.sub("", text).split() if part != "·")
    words = [part.removeprefix("#").rstrip(",:;") or part for part in parts]
    if len(words) > MAX_WORDS:
        raise InputError(f"A search takes at most {MAX_WORDS} words.")
    return words


def _has(tags: Tags, word: str) -> bool:
    return any(word.casefold() in f"{name}={value}".casefold() for name, value in tags.items())
