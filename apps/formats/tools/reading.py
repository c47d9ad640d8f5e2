"""What all tools share: a file is split into runs, and each gives results or fails on its own."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from apps.formats.model import Format, Hints, Parsed
from apps.formats.source import Source
from apps.formats.tools.log import Log
from apps.formats.tools.results import FailedRunError, Outcome
from apps.formats.tools.tally import Part, Tally

P = TypeVar("P", bound=Part)


@dataclass(frozen=True)
class Form(Generic[P]):
    """One of the ways in which a tool reports: how to know it, split it into runs, and read one."""

    detects: Callable[[Log], bool]
    split: Callable[[Log], Iterable[P]]
    read: Callable[[P], Iterable[Outcome]]


def tool(name: str, *forms: Form[Any]) -> Format:
    """A tool's format. Its most precise form comes first, for files that tell a result in several."""

    def detects(source: Source) -> bool:
        return any(form.detects(Log.of(source)) for form in forms)

    def parse(source: Source, hints: Hints) -> Parsed:
        log, tally = Log.of(source), Tally(name, hints.limits)
        for form in [form for form in forms if form.detects(log)] or forms:
            tally.start_form()
            for part in form.split(log):
                tally.add(part, _outcomes(form, part))
        return tally.parsed()

    return Format(name, detects, parse)


def _outcomes(form: Form[P], part: P) -> Iterator[Outcome]:
    try:
        yield from form.read(part)
    except FailedRunError as failure:
        yield failure
