import pytest

from tests.formats.tools.sample_files import sample


def pgbench(*rates):
    reports = "".join(f"progress: {n}.0 s, {rate}.0 tps, lat {n}.000 ms\n" for n, rate in enumerate(rates, 1))
    return f"{reports}number of clients: 8\nlatency average = 9.000 ms\ntps = 900.0 (without initial connection time)\n"


def stored(api, *files, **fields):
    response = api.upload(*files, **fields)
    assert response.status_code == 201, response.text
    api.settle()
    return api.get(f"runs/{response.json()['runs'][0]['id']}/")


def values(run):
    return {name: metric["value"] for name, metric in run["results"][0]["metrics"].items()}


def stalls(answer):
    return [warning["message"] for warning in answer["warnings"] if warning["code"] == "stall"]


def test_figures_and_steadiness_come_from_after_the_warm_up(api):
    run = stored(api, pgbench(0, 0, 0, 0, 900, 1100, 900, 1100), warmup_s=4)
    assert values(run) == pytest.approx({"tps": 1000, "latency_avg_ms": 6.55})
    assert (run["facts"]["warmup_s"], run["timelines"][0]["variation_pct"], stalls(run)) == ("4", 10, [])


def test_a_rate_that_the_reports_lack_moves_with_one_that_they_have(api):
    found = values(stored(api, sample("sysbench/old-oltp.log"), warmup_s=5))
    assert (found["tps"], found["qps"], found["latency_p99_ms"]) == (490, 9800, 22.4)


def test_every_repeat_behind_an_average_loses_its_warm_up(api):
    reports = "".join(
        f"[RUN #{run} 50%, {second} secs] {threads} threads: 9 ops, {rate} (avg: 9) ops/sec\r"
        for run, last in ((1, 100), (2, 120))
        for second, threads, rate in ((1, 2, 5), (2, 2, last), (2, 0, 0))
    )
    log = sample("memtier/old.log").replace("...\n", f"...\n{reports}\n", 1)
    rate = stored(api, log, warmup_s=1)["results"][0]["metrics"]["ops_per_s"]
    assert (rate["value"], rate["n"]) == (110, 2)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (
            [pgbench(5, 5, 5), pgbench()],
            'file 2 "results": warmup_s: The pgbench run at line 3 has no',
        ),
        ([pgbench(5, 5)], "no progress line after 2 s; its last is at 2 s"),
        (["workload,qps\nreads,5\n"], "warmup_s needs a tool's log"),
    ],
)
def test_a_warm_up_that_cannot_be_left_out_refuses_the_upload(api, files, words):
    response = api.upload(*files, warmup_s=2)
    assert response.status_code == 400
    assert words in response.json()["detail"]


@pytest.mark.parametrize(
    ("rates", "words"),
    [
        ((900, 900, 0, 18, 900, 900), "for 2 s from second 2, at 1% of its usual rate"),
        ((900, 900, 0, 0, 0, 0, 0, 0, 0, 0), "for 8 s from second 2"),
        ((900, 0, 900, 0, 0, 900), "2 times, for 3 s in all; the longest was for 2 s from second 3"),
        # A slow start, stragglers, a dip, and a run that is slow throughout.
        ((10, 900, 900, 900, 900, 20), None),
        ((900, 900, 300, 900), None),
        ((2, 0, 0, 1, 0, 2, 1), None),
    ],
)
def test_a_stall_is_a_stretch_with_next_to_no_work(api, rates, words):
    assert [words in message for message in stalls(stored(api, pgbench(*rates)))] == ([True] if words else [])


def test_a_stall_reaches_the_run_the_comparison_and_the_gate_once(api):
    usual, stalled = pgbench(900, 900, 900, 900), pgbench(900, 0, 0, 900)
    stored(api, usual, kernel="1", started_at="2025-03-01")
    run = stored(api, stalled, kernel="2", started_at="2025-03-02")
    message = f"In run {run['id']}, pgbench at concurrency 8 stalled for 2 s from second 1, at 0% of its usual rate."
    assert stalls(run) == stalls(run["comparison"]) == [message]
    assert api.call("GET", f"runs/{run['id']}/gate/", b"").text.count("stalled") == 1
    (pair,) = api.get("compare/", {"baseline.kernel": "2", "candidate.kernel": "1"})["pairs"]
    assert stalls(pair) == [message.replace("In run", "In the baseline's run")]
