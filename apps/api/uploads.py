"""The three ways in, as one list of files and one set of fields."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.core.files.uploadhandler import MemoryFileUploadHandler
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParser
from rest_framework.exceptions import UnsupportedMediaType

from apps.formats.fields import SETTINGS_FIELD
from apps.formats.settings import NEXT_FILE
from apps.formats.source import Source
from apps.inputs.errors import InputError, TooLargeError, quote

_GZIP_MAGIC = b"\x1f\x8b"
_MAX_FILE_NAME_CHARS = 200
_FILE_PATH = re.compile(rb"[\w./~-]{1,200}\.\w{1,5}")


@dataclass(frozen=True)
class Posted:
    files: list[Source]
    fields: dict[str, str]


def read_posted(request: HttpRequest) -> Posted:
    body = _body(request)
    pairs = [(name, value) for name, values in request.GET.lists() for value in values]
    boundary = (request.content_params or {}).get("boundary")
    if request.content_type == "multipart/form-data" and boundary:
        files, fields = _parts(request, body, boundary)
        pairs += fields
    else:
        files = [Source(body)]
    return Posted(_unzipped(files), _once_each(pairs))


def curl_advice(request: HttpRequest, posted: Posted) -> str:
    """For an upload that was refused: the slip in a curl command that would explain it, if one does."""
    data = posted.files[0].data
    if _FILE_PATH.fullmatch(data):
        return f"Only a file's name arrived. With curl, put @ before it: @{data.decode()}"
    one_line = data and b"\n" not in data and not data.lstrip().startswith((b"{", b"["))
    if one_line and request.content_type == "application/x-www-form-urlencoded":
        return "The body has no line breaks. `curl -d` removes them: use --data-binary @FILE."
    return ""


def _body(request: HttpRequest) -> bytes:
    limit = settings.UPLOAD_LIMITS.body_bytes
    stated = request.META.get("CONTENT_LENGTH", "")
    length = int(stated) if str(stated).isdecimal() else 0
    if length > limit:
        raise _too_large("the body")
    body = request.read()
    if len(body) < length:
        raise InputError(f"only {len(body):,} of the body's {length:,} bytes arrived; send it again")
    encoding = request.META.get("HTTP_CONTENT_ENCODING", "").strip().lower()
    if encoding in ("gzip", "x-gzip"):
        return _gunzip(body, limit)
    if encoding not in ("", "identity"):
        raise UnsupportedMediaType(
            encoding, f"Content-Encoding {quote(encoding)} is not supported; use gzip."
        )
    return body


def _gunzip(data: bytes, room: int) -> bytes:
    try:
        plain = gzip.GzipFile(fileobj=io.BytesIO(data)).read(room + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"the gzip data is damaged or cut off ({error})") from None
    if len(plain) > room:
        raise _too_large("decompressed, the upload")
    return plain


def _unzipped(files: Iterable[Source]) -> list[Source]:
    room, plain = settings.UPLOAD_LIMITS.body_bytes, []
    for file in files:
        if file.data.startswith(_GZIP_MAGIC):
            file = Source(_gunzip(file.data, room), file.name.removesuffix(".gz"))
        room -= len(file.data)
        if room < 0:
            raise _too_large("decompressed, the upload")
        plain.append(file)
    return plain


def _too_large(what: str) -> TooLargeError:
    limit = settings.UPLOAD_LIMITS.body_bytes
    return TooLargeError(f"{what} is over the limit of {limit:,} bytes ({limit / 2**20:g} MiB); split it")


class _InMemory(MemoryFileUploadHandler):
    """The body is in memory already, whatever its size."""

    def handle_raw_input(self, *args: object, **kwargs: object) -> None:
        self.activated = True


def _parts(request: HttpRequest, body: bytes, boundary: str) -> tuple[list[Source], list[tuple[str, str]]]:
    # Django takes a form that is cut off as if it were whole.
    if f"--{boundary}--".encode(errors="replace") not in body:
        raise InputError("the multipart body is cut off: its last boundary is missing")
    meta = {"CONTENT_TYPE": request.META["CONTENT_TYPE"], "CONTENT_LENGTH": len(body)}
    try:
        texts, attached = MultiPartParser(meta, io.BytesIO(body), [_InMemory()], "utf-8").parse()
    except RequestDataTooBig:
        raise TooLargeError(
            "the text fields are too large; attach results as a file, with -F file=@PATH"
        ) from None
    fields = [(name, value) for name, values in texts.lists() for value in values if name != "file"]
    files = [Source(text.encode()) for text in texts.getlist("file")]
    for name, parts in attached.lists():
        for part in parts:
            source = Source(part.read(), _file_name(part.name))
            if name == "file":
                files.append(source)
            else:
                fields.append((name, source.text))
    if not files:
        raise InputError("there is no `file` in the form; attach the results with -F file=@PATH")
    return files, fields


def _file_name(name: str | None) -> str:
    return (name or "")[-_MAX_FILE_NAME_CHARS:]


def _once_each(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for name, value in pairs:
        if name == SETTINGS_FIELD:
            fields[name] = f"{fields[name]}{NEXT_FILE}{value}" if name in fields else value
            continue
        if "\ufffd" in name + value and not name.startswith("host."):
            raise InputError(f"field {quote(name)} is not UTF-8 text: {quote(value)}")
        if fields.setdefault(name, value) != value:
            raise InputError(
                f"field {quote(name)} is given twice, as {quote(fields[name])} and as {quote(value)}"
            )
    return fields
