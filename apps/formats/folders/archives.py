"""The files of a .tar or .zip. Nothing is written to disk, and no link is followed out of the archive."""

import io
import stat
import tarfile
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from apps.formats.source import Source
from apps.formats.tables.workbooks import kind_of
from apps.inputs.errors import InputError, TooLargeError, quote

# Files, folders and links. An upload's other limits are reached at about as many logs.
MAX_ENTRIES = 20_000
MAX_PATH_CHARS = 1000
PAST_THE_LIMIT = "split it, or send the folder with `runner.sh import`"
_ZIP_ENTRY, _EMPTY_ZIP = b"PK\x01\x02", b"PK\x05\x06"
_ENCRYPTED, _UTF_8_NAME = 0x1, 0x800


@dataclass(frozen=True)
class Member:
    # Expanded. `read` gives no more than this.
    size: int
    read: Callable[[], bytes]


@dataclass
class Listing:
    # By path. Of two with one path, the later counts, as when an archive is unpacked.
    files: dict[str, Member] = field(default_factory=dict)
    # The names of links, devices, and files whose path is no plain one.
    odd: list[str] = field(default_factory=list)

    def add(self, name: str, member: Member | None) -> None:
        path = plain_path(name)
        if path and is_clutter(path):
            return
        if path and member:
            self.files[path] = member
        else:
            self.odd.append(name)

    def extend(self, other: "Listing") -> None:
        self.files |= other.files
        self.odd += other.odd
        _check_count(len(self.files) + len(self.odd))


def plain_path(name: str) -> str:
    """With no `/` or `./` before it, and printable. Empty if it climbs out of its folder, or is too long."""
    if len(name) > MAX_PATH_CHARS or ".." in (parts := name.split("/")):
        return ""
    path = unicodedata.normalize("NFC", "/".join(part for part in parts if part not in ("", ".")))
    return path if path.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in path)


def is_clutter(path: str) -> bool:
    """What macOS adds to a folder or an archive unasked."""
    name = path.rpartition("/")[2]
    return path.startswith("__MACOSX/") or name.startswith("._") or name == ".DS_Store"


def is_archive(source: Source) -> bool:
    return (
        _is_tar(source) or source.data.startswith(_EMPTY_ZIP) or (source.is_zip and not _is_workbook(source))
    )


def list_archive(source: Source) -> Listing:
    listing = Listing()
    entries = _tar_entries if _is_tar(source) else _zip_entries
    with _refusing_damage():
        for name, member in entries(source.data):
            listing.add(name, member)
    return listing


def _is_tar(source: Source) -> bool:
    """By its first header's checksum, since the oldest kind has no magic word."""
    head = source.data[: tarfile.BLOCKSIZE]
    with suppress(tarfile.HeaderError):
        return b"\0" in head and bool(tarfile.TarInfo.frombuf(head, "utf-8", "replace"))
    return False


def _is_workbook(source: Source) -> bool:
    """A zip that merely holds a workbook has the same words in it. A damaged one is left to its reader."""
    if not kind_of(source):
        return False
    with suppress(InputError), _refusing_damage():
        names = _open_zip(source.data).namelist()
        return any(name.startswith("xl/") or name in ("content.xml", "mimetype") for name in names)
    return True


def _tar_entries(data: bytes) -> Iterator[tuple[str, Member | None]]:
    archive = tarfile.TarFile(fileobj=io.BytesIO(data), encoding="utf-8")
    files: dict[str, Member] = {}
    for count, entry in enumerate(archive, 1):
        _check_count(count)
        if entry.size < 0:
            raise tarfile.ReadError("a size is negative")
        if entry.isreg():
            files[entry.name] = Member(entry.size, partial(_read_tar, archive, entry))
            yield entry.name, files[entry.name]
        elif not entry.isdir():
            # tar stores a file that has two names once, and the second as a hard link.
            yield entry.name, files.get(entry.linkname) if entry.islnk() else None
    # tarfile takes a damaged or missing header for the end.
    if not (rest := data[archive.offset :]) or rest.strip(b"\0"):
        raise tarfile.ReadError("it does not end as a .tar does")


def _read_tar(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> bytes:
    with _refusing_damage():
        file = archive.extractfile(entry)
        return file.read(entry.size) if file else b""


def _open_zip(data: bytes) -> zipfile.ZipFile:
    # Opening it reads all its entries.
    _check_count(data.count(_ZIP_ENTRY))
    return zipfile.ZipFile(io.BytesIO(data))


def _zip_entries(data: bytes) -> Iterator[tuple[str, Member | None]]:
    archive = _open_zip(data)
    for entry in archive.infolist():
        # Windows PowerShell parts folders by backslashes.
        name = entry.filename.replace("\\", "/")
        if not entry.flag_bits & _UTF_8_NAME:
            # The zip of macOS and Linux writes UTF-8 without saying so.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if not name.endswith("/"):
            is_link = stat.S_ISLNK(entry.external_attr >> 16)
            yield name, None if is_link else Member(entry.file_size, partial(_read_zip, archive, entry))


def _read_zip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & _ENCRYPTED:
        raise InputError("it is encrypted; make the .zip with no password")
    # zipfile expands the other methods with no bound, whatever size the entry states.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("it is compressed by another method than deflate; make a plain .zip or a .tar.gz")
    with _refusing_damage(), archive.open(entry) as file:
        return file.read(entry.file_size)


def _check_count(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise TooLargeError(f"the archive has over {MAX_ENTRIES:,} files and folders; {PAST_THE_LIMIT}")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    # Damage makes tarfile, zipfile and zlib raise errors of a dozen types.
    except Exception as error:
        raise InputError(f"the archive is damaged or cut off: {quote(error)}. Make it again") from error
