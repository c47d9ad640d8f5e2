"""Faults on the production stack, under load."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.stack.load import MACHINES, UPGRADE, Load, nightly
from tests.stack.services import wait_for
from tests.stack.site import production_site


@pytest.fixture(scope="module")
def site():
    with production_site(workers=1) as site:
        yield site


def test_a_killed_server_loses_nothing(site):
    with Load(site, "killed-server") as load:
        site.server.kill()
        site.server.start()
    load.assert_nothing_lost_or_doubled()


def test_a_killed_worker_loses_nothing(site):
    (worker,) = site.workers
    judged = worker.output().count("Judged")
    with Load(site, "killed-worker") as load:
        wait_for(lambda: worker.output().count("Judged") > judged, "the worker to be busy")
        worker.kill()
        load.wait_for_uploads()
        worker.start()
    load.assert_nothing_lost_or_doubled()
    assert load.refusals == []


def test_uploads_go_on_while_redis_is_stopped(site):
    with Load(site, "stopped-redis") as load:
        site.redis.kill()
        load.wait_for_uploads()
        assert site.server.request("GET", "/readyz").json() == {"status": "ready", "queue": "down"}
        site.redis.start()
    load.assert_nothing_lost_or_doubled()
    assert load.refusals == []


def test_uploads_go_on_while_redis_is_frozen(site):
    with Load(site, "frozen-redis") as load:
        site.redis.send(signal.SIGSTOP)
        try:
            load.wait_for_uploads()
            assert site.server.request("GET", "/readyz").json()["queue"] == "down"
        finally:
            site.redis.send(signal.SIGCONT)
    load.assert_nothing_lost_or_doubled()
    assert load.refusals == []


def test_a_flushed_redis_loses_nothing(site):
    (worker,) = site.workers
    with Load(site, "flushed-redis") as load:
        worker.send(signal.SIGSTOP)  # So that there are messages to lose.
        load.wait_for_uploads()
        site.redis.flush()
        worker.send(signal.SIGCONT)
        site.settle()
    load.assert_nothing_lost_or_doubled()


def test_uploads_get_a_503_until_postgresql_is_back(site):
    with Load(site, "restarted-postgresql") as load:
        site.postgres.send(signal.SIGQUIT)  # As in a crash: no checkpoint, and no word to its clients.
        site.postgres.process.wait()
        wait_for(lambda: load.refusals, "a refusal")
        assert site.server.request("GET", "/readyz").status == 503
        site.postgres.start()
    load.assert_nothing_lost_or_doubled()


def test_a_raced_upload_is_one_run_and_one_alert_among_several_workers(site):
    site.start_worker()
    client = site.client("race")
    with ThreadPoolExecutor(MACHINES) as pool:
        for night in range(UPGRADE + 1):
            replies = pool.map(lambda run: client.call("POST", "runs/", run), [nightly(night)] * MACHINES)
            assert sorted(reply.status for reply in replies) == [200] * (MACHINES - 1) + [201]
    site.settle()
    assert len(client.get("runs/")["results"]) == UPGRADE + 1
    assert len(client.get("alerts/")["results"]) == 1
    site.workers.pop().stop()
