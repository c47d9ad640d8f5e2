"""The search box: each word must be part of a tag, or name the run by its commit, branch or number."""

from collections.abc import Sequence
from typing import Annotated

from django.db.models import Q, QuerySet
from pydantic import Field

from apps.formats.errors import InputError
from apps.formats.validation import Text
from apps.results.models import Configuration, Run
from apps.results.tags import Tags

# Room for the longest tag with its name.
SearchText = Annotated[Text, Field(max_length=500)]
# Each word lists its configurations in the query, and a database takes only so many parameters.
MAX_WORDS = 10
MAX_ID_DIGITS = 9


def search_runs(runs: QuerySet[Run], configurations: Sequence[Configuration], text: str) -> QuerySet[Run]:
    for word in _words(text):
        tagged = [each.id for each in configurations if _has(each.tags, word)]
        found = Q(configuration__in=tagged) | Q(commit__istartswith=word) | Q(branch__icontains=word)
        if word.isdecimal() and len(word) <= MAX_ID_DIGITS:
            found |= Q(id=int(word))
        runs = runs.filter(found)
    return runs


def search_configurations(configurations: Sequence[Configuration], text: str) -> list[Configuration]:
    words = _words(text)
    return [each for each in configurations if all(_has(each.tags, word) for word in words)]


def _words(text: str) -> list[str]:
    words = [word.removeprefix("#") or word for word in text.split()]
    if len(words) > MAX_WORDS:
        raise InputError(f"A search takes at most {MAX_WORDS} words.")
    return words


def _has(tags: Tags, word: str) -> bool:
    return any(word.casefold() in f"{name}={value}".casefold() for name, value in tags.items())
