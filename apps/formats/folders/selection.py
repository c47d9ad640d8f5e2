"""Picks the files of an upload by its pattern, and says which were left."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from apps.formats.detection import formats_of
from apps.formats.folders.archives import PAST_THE_LIMIT, Listing, Member, is_archive, list_archive
from apps.formats.folders.patterns import Pattern, Values
from apps.formats.folders.proposals import by_its_name, propose
from apps.formats.gzipped import GZIP_MAGIC, gunzip, too_large
from apps.formats.model import Limits
from apps.formats.source import Source
from apps.inputs.errors import DoubtError, InputError, TooLargeError, located
from apps.inputs.notices import Notice
from apps.inputs.secrets import masked
from apps.inputs.versions import version_key

# Enough for a message to show how the paths are built.
SHOWN_PATHS = 5
_SHOWN_PATH_CHARS = 150


@dataclass(frozen=True)
class Selection:
    # In version order, each named by its path, and with the fields that its path gives.
    files: list[tuple[Source, Values]]
    warnings: list[Notice]


def listing_of(sources: Sequence[Source]) -> Listing:
    """A file that is no archive stands in it by its name."""
    listing = Listing()
    for source in sources:
        if is_archive(source):
            own = list_archive(source)
        else:
            own = Listing()
            own.add(source.name, Member(len(source.data), partial(bytes, source.data)))
        if twice := own.files.keys() & listing.files.keys():
            raise InputError(f"two of the upload's files hold {shown_paths([min(twice)])}; send each alone")
        listing.extend(own)
    return listing


def select(sources: Sequence[Source], pattern: Pattern, limits: Limits) -> Selection:
    listing = listing_of(sources)
    matched = matches(listing.files, pattern)
    if not matched:
        if not any(map(is_archive, sources)):
            raise InputError("pattern: it is for a .tar, .tar.gz or .zip, and the upload holds none")
        raise pattern_needed(listing.files, holds_results_in(listing, limits), unmatched=True)
    room = _Room(limits)
    files = [(room.read(path, listing.files[path]), values) for path, values in matched.items()]
    warnings = [
        *counted_files("files_unmatched", "not matching the pattern", listing.files.keys() - matched.keys()),
        *counted_files("files_skipped", "being a link, or having an odd path", listing.odd),
    ]
    return Selection(files, warnings)


def matches(paths: Iterable[str], pattern: Pattern) -> dict[str, Values]:
    """In version order, which is the order of their runs where nothing states a time."""
    found = {path: values for path in paths if (values := pattern.match(path)) is not None}
    return {
        path: found[path] for path in sorted(found, key=lambda path: list(map(version_key, path.split("/"))))
    }


def refuse_archives(sources: Sequence[Source], limits: Limits) -> None:
    """For an upload with no pattern. Read as one log, an archive would have its servers averaged."""
    if archives := list(filter(is_archive, sources)):
        listing = listing_of(archives)
        raise pattern_needed(listing.files, holds_results_in(listing, limits))


def pattern_needed(
    paths: Collection[str], holds_results: Callable[[str], bool] = by_its_name, *, unmatched: bool = False
) -> InputError:
    if not paths:
        return InputError("there is no file for a `pattern` to match")
    problem = (
        "No path matches the `pattern`"
        if unmatched
        else "A folder or an archive needs the field `pattern`, which says what its paths mean"
    )
    message = f"{problem}. The paths are {shown_paths(paths)}"
    if proposal := propose(paths, holds_results):
        return DoubtError(message, {"pattern": masked(proposal)})
    return InputError(f"{message}. A pattern looks like */{{tag.database}}/{{workload}}.log")


def counted_files(code: str, reason: str, paths: Collection[str]) -> list[Notice]:
    if not paths:
        return []
    files = "1 file was" if len(paths) == 1 else f"{len(paths):,} files were"
    return [Notice(code, f"{files} left out for {reason}: {shown_paths(paths)}.")]


def spread(paths: Collection[str], most: int) -> list[str]:
    """Some from all over the folder, in order."""
    ordered, count = sorted(paths), min(most, len(paths))
    return [ordered[n * (len(ordered) - 1) // max(count - 1, 1)] for n in range(count)]


def shown_paths(paths: Collection[str]) -> str:
    some = ", ".join(map(quote_path, spread(paths, SHOWN_PATHS)))
    return f"{some} and {len(paths) - SHOWN_PATHS:,} more" if len(paths) > SHOWN_PATHS else some


def quote_path(path: str) -> str:
    """Unlike other text, a long path is known by its end."""
    whole = masked(path[:5000])
    end = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in whole[-_SHOWN_PATH_CHARS:])
    return f'"…{end}"' if len(whole) > _SHOWN_PATH_CHARS else f'"{end}"'


class _Room:
    """Expands files until they fill an upload."""

    def __init__(self, limits: Limits) -> None:
        self._limit = self._left = limits.body_bytes

    def read(self, path: str, member: Member) -> Source:
        self._take(member.size)
        try:
            data = member.read()
            plain = gunzip(data, self._left + len(data)) if data.startswith(GZIP_MAGIC) else data
        except InputError:
            with located(quote_path(path)):
                raise
        self._take(max(len(plain) - len(data), 0))
        return Source(plain, path)

    def _take(self, size: int) -> None:
        if size > self._left:
            raise too_large("expanded, the archive", self._limit, PAST_THE_LIMIT)
        self._left -= size


def holds_results_in(listing: Listing, limits: Limits) -> Callable[[str], bool]:
    room = _Room(limits)

    def holds_results(path: str) -> bool:
        with suppress(InputError):
            try:
                return by_its_name(path) and bool(formats_of(room.read(path, listing.files[path]), limits))
            except TooLargeError:
                return True
        return False

    return holds_results
