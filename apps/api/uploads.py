"""The three ways in, as one list of files and one set of fields."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.core.files.uploadhandler import MemoryFileUploadHandler
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParser
from rest_framework.exceptions import UnsupportedMediaType

from apps.formats.fields import ATTACH_FIELD, SETTINGS_FIELD
from apps.formats.folders.archives import PAST_THE_LIMIT
from apps.formats.gzipped import GZIP_MAGIC, gunzip, too_large
from apps.formats.settings import NEXT_FILE
from apps.formats.source import Source
from apps.inputs.errors import InputError, TooLargeError, quote

_MAX_FILE_NAME_CHARS = 200
_FILE_PATH = re.compile(rb"[\w./~-]{1,200}\.\w{1,5}")


@dataclass(frozen=True)
class Posted:
    files: list[Source]
    fields: dict[str, str]
    attachments: list[Source]
    # Of the files, as they were sent.
    names: list[str]


def read_posted(request: HttpRequest) -> Posted:
    body = read_raw_body(request)
    pairs = [(name, value) for name, values in request.GET.lists() for value in values]
    boundary = (request.content_params or {}).get("boundary")
    if request.content_type == "multipart/form-data" and boundary:
        files, attachments, fields = _parts(request, body, boundary)
        pairs += fields
    else:
        files, attachments = [Source(body)], []
    given = _once_each(pairs)
    if given.pop(ATTACH_FIELD, ""):
        raise InputError("attach takes a file of a form, not text. With curl: -F attach=@PATH")
    room = settings.UPLOAD_LIMITS.body_bytes - sum(len(file.data) for file in attachments)
    return Posted(_unzipped(files, room), given, attachments, [file.name for file in files])


def curl_advice(request: HttpRequest, posted: Posted) -> str:
    """For an upload that was refused: the slip in a curl command that would explain it, if one does."""
    data = posted.files[0].data
    if _FILE_PATH.fullmatch(data):
        return f"Only a file's name arrived. With curl, put @ before it: @{data.decode()}"
    one_line = data and b"\n" not in data and not data.lstrip().startswith((b"{", b"["))
    if one_line and request.content_type == "application/x-www-form-urlencoded":
        return "The body has no line breaks. `curl -d` removes them: use --data-binary @FILE."
    return ""


def read_attachment(request: HttpRequest) -> bytes:
    if request.content_type == "multipart/form-data":
        raise InputError("send the file as the body, not as a form: with curl, -T PATH")
    return read_raw_body(request)


def read_raw_body(request: HttpRequest) -> bytes:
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
    if len(plain := gunzip(data, room)) > room:
        raise _too_large("decompressed, the upload")
    return plain


def _unzipped(files: Iterable[Source], room: int) -> list[Source]:
    plain = []
    for file in files:
        if file.data.startswith(GZIP_MAGIC):
            file = Source(_gunzip(file.data, room), file.name.removesuffix(".gz"))
        room -= len(file.data)
        if room < 0:
            raise _too_large("decompressed, the upload")
        plain.append(file)
    return plain


def _too_large(what: str) -> TooLargeError:
    return too_large(what, settings.UPLOAD_LIMITS.body_bytes, PAST_THE_LIMIT)


class _InMemory(MemoryFileUploadHandler):
    """The body is in memory already, whatever its size."""

    def handle_raw_input(self, *args: object, **kwargs: object) -> None:
        self.activated = True


def _parts(
    request: HttpRequest, body: bytes, boundary: str
) -> tuple[list[Source], list[Source], list[tuple[str, str]]]:
    """The form's files, its attachments and its fields."""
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
    attachments = []
    for name, parts in attached.lists():
        for part in parts:
            source = Source(part.read(), _file_name(part.name))
            if name == "file":
                files.append(source)
            elif name == ATTACH_FIELD:
                attachments.append(source)
            else:
                fields.append((name, source.text))
    if not files:
        raise InputError("there is no `file` in the form; attach the results with -F file=@PATH")
    return files, attachments, fields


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
