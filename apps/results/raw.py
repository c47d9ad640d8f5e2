"""Uploaded files, as they are kept."""

import zlib
from collections.abc import Sequence
from itertools import accumulate

from apps.formats.source import Source
from apps.results.models import Run

# Logs shrink nearly as well at the fastest level, at a third of the time.
_LEVEL = 1


def pack(files: Sequence[Source]) -> tuple[bytes, list[tuple[str, int]]]:
    """An upload's `content` and `files`."""
    content = zlib.compress(b"".join(file.data for file in files), _LEVEL)
    return content, [(file.name, len(file.data)) for file in files]


def raw_files(run: Run) -> list[Source]:
    """Of a folder, only the run's own. Empty once the files are past the project's retention."""
    upload = run.upload
    if upload.content is None:
        return []
    data = zlib.decompress(upload.content)
    ends = accumulate(size for _, size in upload.files)
    files = [
        Source(data[end - size : end], name) for (name, size), end in zip(upload.files, ends, strict=True)
    ]
    return files if run.file_numbers is None else [files[number] for number in run.file_numbers]
