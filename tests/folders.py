"""Folders of logs, and archives of them."""

import io
import tarfile
import zipfile
from pathlib import Path

PATTERN = "*/{tag.database}/sysbench.{workload}.{concurrency}.log"
_LOG = (Path(__file__).parent / "formats/tools/samples/sysbench/read-only.log").read_text()


def log(qps: float, threads: int = 8) -> bytes:
    """Of sysbench, which states no time."""
    lines = []
    for line in _LOG.splitlines():
        if line.startswith("Number of threads"):
            lines.append(f"Number of threads: {threads}")
        elif line.lstrip().startswith("queries:"):
            lines.append(f"    queries: {qps * 10:.0f} ({qps:.2f} per sec.)")
        else:
            lines.append(line)
    return "\n".join([*lines, ""]).encode()


def ticket(*databases: str) -> dict[str, bytes]:
    """Four logs of each. The first does 100 queries a second for each thread, the second 200."""
    return {
        f"ticket/{database}/sysbench.{workload}.{threads}.log": log(100 * speed * threads, threads)
        for speed, database in enumerate(databases or ("mysql-5.7.10", "mysql-5.7.9"), 1)
        for workload in ("ro", "rw")
        for threads in (8, 64)
    }


def tarred(files: dict[str, bytes], *others: tarfile.TarInfo, gzipped: bool = True) -> bytes:
    packed = io.BytesIO()
    with (
        tarfile.open(fileobj=packed, mode="w:gz")
        if gzipped
        else tarfile.open(fileobj=packed, mode="w") as archive
    ):
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        for entry in others:
            archive.addfile(entry)
    return packed.getvalue()


def zipped(files: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()
