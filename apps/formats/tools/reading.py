"""What all tools share: a file is split into runs, and each gives results or fails on its own."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic

from apps.formats.model import Format, Hints, Parsed
from apps.formats.source import Source
from apps.formats.tools.documents import Document, documents, has_keys
from apps.formats.tools.log import Log
from apps.formats.tools.results import Outcome
from apps.formats.tools.tally import P, Tally


@dataclass(frozen=True)
class Form(Generic[P]):
    """One of the ways in which a tool reports: how to know it, split it into runs, and read one."""

    detects: Callable[[Log], bool]
    split: Callable[[Log], Iterable[P]]
    read: Callable[[P], Iterable[Outcome]]
    # Whether a part is too large to keep once it is read. Parsed JSON is far larger than its text.
    streams: bool = False
    # Names a run that has failed, such as `8 threads`, where its failure does not.
    point: Callable[[P], str] = lambda part: ""


def json_form(read: Callable[[Document], Iterable[Outcome]], *keys: str) -> Form[Document]:
    """For the JSON documents that have these keys."""
    return Form(lambda log: has_keys(log, *keys), lambda log: documents(log, *keys), read, streams=True)


def tool(name: str, *forms: Form[Any], prints_work: bool = True, work_lasts: bool = False) -> Format:
    """A tool's format. Its most precise form comes first, for files that tell a result in several."""

    def detects(source: Source) -> bool:
        return any(form.detects(Log.of(source)) for form in forms)

    def parse(source: Source, hints: Hints) -> Parsed:
        whole, tally = Log.of(source), Tally(name, hints)
        hosts = [(host, log) for host, log in whole.hosts.items() if any(f.detects(log) for f in forms)]
        for host, log in hosts or [("", whole)]:
            tally.begin_host(host)
            for form in [form for form in forms if form.detects(log)] or forms:
                parts = form.split(log)
                tally.add_form(parts if form.streams else tally.counted(parts), form.read, form.point)
        return tally.parsed()

    return Format(name, detects, parse, prints_work, work_lasts)
