"""Reads each file that a pattern picks, as if it had been uploaded with the fields that its path gives."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from apps.formats import vmstat
from apps.formats.fields import HOST_FIELD_NAMES, SETTINGS_FIELD, Fields, read_fields
from apps.formats.files import Contents, UnknownFormatError, read_file
from apps.formats.folders.archives import is_archive
from apps.formats.folders.patterns import Pattern, Values, run_key
from apps.formats.folders.selection import counted_files, quote_path, select
from apps.formats.metrics import merge_specs
from apps.formats.model import Format, ParsedRun
from apps.formats.source import Source
from apps.formats.tags import FIRST_CLASS_TAGS
from apps.inputs.errors import InputError, located
from apps.inputs.notices import Notice


@dataclass
class Origin:
    """The files of a folder whose paths give the same fields."""

    fields: Fields
    run_key: tuple[str, ...] = ()
    runs: list[tuple[Format, ParsedRun]] = field(default_factory=list)
    # The places among the upload's files of those that gave no run, such as a failed benchmark's log.
    other_files: list[int] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class Folder:
    files: list[Source]
    origins: list[Origin]
    # Its warnings are of the folder as a whole, and of no run. Its runs are in the origins.
    contents: Contents
    study: str


def read_folder(sources: Sequence[Source], given: Mapping[str, str], fields: Fields) -> Folder:
    """A file that holds no result is a warning, as a folder may well have some. Other faults refuse all."""
    pattern = Pattern(given["pattern"].strip())
    _refuse_given_twice(pattern, given)
    selection = select(sources, pattern, fields.hints.limits)
    alike: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for number, (_, values) in enumerate(selection.files):
        alike[tuple(values.values())].append(number)
    reader = _FolderReader([source for source, _ in selection.files], given, fields)
    origins = [reader.origin(numbers, selection.files[numbers[0]][1]) for numbers in alike.values()]
    if not any(origin.runs for origin in origins):
        raise reader.failures[0] if reader.failures else InputError("no file that matches holds a result")
    unread = counted_files("files_unread", "being empty, or in no known format", reader.unread)
    reader.whole.warnings = selection.warnings + unread
    return Folder(reader.files, origins, reader.whole, _only_study(origins))


class _FolderReader:
    def __init__(self, files: list[Source], given: Mapping[str, str], fields: Fields) -> None:
        self.files, self._fields = files, fields
        # The host's facts and the settings are long, and read only once.
        self._given = {k: v for k, v in given.items() if k != SETTINGS_FIELD and k not in HOST_FIELD_NAMES}
        self.whole = Contents()
        self.failures: list[InputError] = []
        self.unread: list[str] = []

    def origin(self, numbers: Sequence[int], values: Values) -> Origin:
        with located(quote_path(self.files[numbers[0]].name)):
            own = read_fields({**self._given, **values}, self._fields.hints.limits)
        fields = replace(own, facts={**self._fields.facts, **own.facts}, settings=self._fields.settings)
        origin = Origin(fields, run_key(values))
        for number in numbers:
            self._read(number, origin)
        for source in (self.files[number] for number in numbers):
            if origin.runs and vmstat.detects(source):
                runs, warnings = vmstat.add_costs([run for _, run in origin.runs], source)
                origin.runs = [(format, run) for (format, _), run in zip(origin.runs, runs, strict=True)]
                origin.warnings += warnings
        return origin

    def _read(self, number: int, origin: Origin) -> None:
        source = self.files[number]
        place = quote_path(source.name)
        contents = Contents(readings=self.whole.readings)
        try:
            if is_archive(source):
                raise UnknownFormatError(f"{place}: an archive within an archive is not read")
            failures = read_file(source, origin.fields, place, contents)
        except UnknownFormatError as error:
            self.failures.append(error)
            self.unread.append(source.name)
            # It may be anything, so there is no telling whether its secrets would be found.
            self.files[number] = Source(b"", source.name)
            return
        self.failures += failures
        self.whole.readings = contents.readings
        with located(place):
            for name, spec in contents.metrics.items():
                merge_specs(self.whole.metrics, name, spec)
        origin.runs += [(format, replace(run, file_number=number)) for format, run in contents.runs]
        origin.other_files += [] if contents.runs else [number]
        origin.warnings += contents.warnings + [
            Notice("failed_run", f"Not stored: {one}") for one in failures
        ]


def _refuse_given_twice(pattern: Pattern, given: Mapping[str, str]) -> None:
    def spelled_out(name: str) -> str:
        return f"tag.{name}" if name in FIRST_CLASS_TAGS else name

    filled = {spelled_out(name) for name, value in given.items() if value.strip()}
    for name in pattern.names:
        if spelled_out(name) in filled:
            raise InputError(f"{name} is given twice, as a field and in the pattern; leave one out")


def _only_study(origins: Sequence[Origin]) -> str:
    studies = {origin.fields.named.study for origin in origins if origin.runs}
    if len(studies) > 1:
        raise InputError(
            f"pattern: the paths name {len(studies):,} studies, and an upload goes into one. "
            "Send an archive for each, or the folder with `runner.sh import`"
        )
    return studies.pop()
