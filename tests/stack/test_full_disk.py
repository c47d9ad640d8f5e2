"""A disk that fills up under load, and is cleared again."""

import os
import resource
import subprocess
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.stack.load import Load
from tests.stack.services import scratch_directory, wait_for
from tests.stack.site import new_site


class SmallDisk:
    def __init__(self, path):
        self.path = path

    @contextmanager
    def full(self, service):
        filler = self.path / "filler"
        with filler.open("wb", buffering=0) as file, suppress(OSError):
            while True:
                file.write(bytes(2**20))
        yield
        filler.unlink()


class LimitedFiles:
    """Where nothing can be mounted: the service may write no further than this into any file."""

    LIMIT_BYTES = 32 * 1024

    def __init__(self, path):
        self.path = path

    @contextmanager
    def full(self, service):
        self._limit(service, self.LIMIT_BYTES)
        yield
        self._limit(service, resource.RLIM_INFINITY)

    def _limit(self, service, size):
        for process in service.processes():
            with suppress(psutil.NoSuchProcess):
                process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.fixture
def disk():
    with scratch_directory() as path:
        mount = ["mount", "-t", "tmpfs", "-o", "size=100m,mode=755", "tmpfs", path]
        if os.geteuid() != 0 or subprocess.run(mount, capture_output=True).returncode:
            yield LimitedFiles(path)
        else:
            yield SmallDisk(path)
            subprocess.run(["umount", "--lazy", path], check=True)


def test_sqlite_refuses_uploads_whole_until_there_is_room(disk):
    with new_site(BENCHSITE_DATA_DIR=str(disk.path / "data")) as site:
        site.start_server()
        with Load(site, "full") as load, disk.full(site.server):
            wait_for(lambda: load.refusals, "a refusal")
            assert load.client.get("runs/")["results"]
        load.assert_nothing_lost_or_doubled()


def test_postgresql_refuses_uploads_whole_until_there_is_room(disk):
    with new_site() as site:
        site.start_services(postgres_data=disk.path / "postgres")
        site.start_server()
        site.start_worker()
        with Load(site, "full") as load:
            with disk.full(site.postgres):
                wait_for(lambda: load.refusals, "a refusal")
            # It shuts down if it can't write its journal.
            site.postgres.stop()
            site.postgres.start()
        load.assert_nothing_lost_or_doubled()
