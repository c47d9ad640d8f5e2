import pytest

from apps.formats.tools.tally import MAX_TIMELINES
from apps.inputs.errors import InputError
from tests.formats.tools.sample_files import parse, points, readings, sample, warnings


def test_a_run_gives_tps_by_clients_and_a_timeline():
    text = sample("pgbench/progress.log")
    assert points(text) == {(None, 2): {"tps": 1944.796054, "latency_avg_ms": 1.024}}
    assert parse(text).runs[0].timelines[0].metrics == {
        "tps": [1921.9, 1956.8],
        "latency_avg_ms": [1.028, 1.019],
    }


def test_of_two_rates_the_one_without_connection_time_is_taken():
    assert points(sample("pgbench/old.log")) == {(None, 4): {"tps": 4002.25}}


def test_without_banners_each_run_keeps_its_own_progress():
    log = sample("pgbench/old.log")
    timelines = parse(log + log.replace("4010.2", "7.5")).runs[0].timelines
    assert [timeline.metrics["tps"] for timeline in timelines] == [[4010.2], [7.5]]


def test_script_scale_and_mode_are_the_work():
    assert readings(sample("pgbench/reconnect.log"))[0].work == "select-only, scale 1, prepared, reconnecting"


def test_missing_transactions_show_an_abort_without_the_error_stream():
    with pytest.raises(InputError, match="aborted after 900 of its 40,000"):
        parse(sample("pgbench/old.log").replace("40000/", "900/"))


def test_failed_transactions_are_a_warning():
    assert "119 of its 4,000" in warnings(
        sample("pgbench/progress.log").replace("transactions: 0", "transactions: 119")
    )


def test_the_answer_to_version_is_no_run():
    assert not warnings("pgbench (PostgreSQL) 15.4\n" + sample("pgbench/progress.log"))


def test_reports_with_the_time_of_day_count_from_the_start():
    reports = "".join(f"progress: {1700000000.25 + second} s, 90.0 tps\n" for second in (5, 10))
    (run,) = parse(reports + "tps = 90.0 (without initial connection time)\n").runs
    assert run.timelines[0].seconds == [5, 10]


def test_a_rate_limit_makes_different_work():
    assert readings(sample("doubtful/pgbench-late.log"))[0].work.endswith(", rate-limited")


def test_past_the_most_timelines_all_results_are_kept_with_a_warning():
    parsed = parse(sample("pgbench/old.log") * (MAX_TIMELINES + 1))
    (run,) = parsed.runs
    assert (len(run.readings), len(run.timelines)) == (MAX_TIMELINES + 1, MAX_TIMELINES)
    assert [warning.code for warning in parsed.warnings] == ["timelines_left_out"]
    assert not parse(sample("pgbench/old.log") * MAX_TIMELINES).warnings


def test_skipped_transactions_are_a_warning():
    assert "skipped 21 of its 400" in warnings(sample("doubtful/pgbench-late.log"))


def test_partitions_and_an_echoed_rate_set_runs_apart():
    text = sample("pgbench/progress.log").replace("query mode", "partitions: 8\nquery mode")
    assert readings(f"+ pgbench -c 2 -R 500\n{text}")[0].details == (("partitions 8",), ("-R 500",))
