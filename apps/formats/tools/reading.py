"""What all tools share: a file is split into runs, and each gives results or fails on its own."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic

from apps.formats.model import Format, Hints, Parsed
from apps.formats.source import Source
from apps.formats.tools.log import Log
from apps.formats.tools.results import FailedRunError, Outcome
from apps.formats.tools.tally import P, Tally


@dataclass(frozen=True)
class Form(Generic[P]):
    """One of the ways in which a tool reports: how to know it, split it into runs, and read one."""

    detects: Callable[[Log], bool]
    split: Callable[[Log], Iterable[P]]
    read: Callable[[P], Iterable[Outcome]]


def tool(name: str, *forms: Form[Any], prints_work: bool = True) -> Format:
    """A tool's format. Its most precise form comes first, for files that tell a result in several."""

    def detects(source: Source) -> bool:
        return any(form.detects(Log.of(source)) for form in forms)

    def parse(source: Source, hints: Hints) -> Parsed:
        log, tally = Log.of(source), Tally(name, hints.limits)
        for form in [form for form in forms if form.detects(log)] or forms:
            tally.add_form(form.split(log), partial(_outcomes, form))
        return tally.parsed()

    return Format(name, detects, parse, prints_work)


def _outcomes(form: Form[P], part: P) -> Iterator[Outcome]:
    try:
        yield from form.read(part)
    except FailedRunError as failure:
        yield failure
