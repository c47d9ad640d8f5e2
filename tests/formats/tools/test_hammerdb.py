from tests.formats.tools.sample_files import parse, points, readings, sample, warnings


def test_nopm_and_tpm_are_read_in_either_order():
    assert points(sample("hammerdb/tproc-c.log")) == {(None, 8): {"nopm": 41000, "tpm": 94500}}
    assert points(sample("hammerdb/old.log")) == {(None, 2): {"nopm": 5000, "tpm": 23000}}


def test_the_monitor_is_not_a_user():
    assert (None, 1) in points(sample("hammerdb/old.log").replace("Active ", ""))


def test_building_a_schema_is_no_failed_run():
    assert not warnings(
        "Vuser 1:RUNNING\nVuser 1:TPCC SCHEMA COMPLETE\nVuser 1:FINISHED SUCCESS\n"
        + sample("hammerdb/tproc-c.log")
    )


def test_tproc_h_gives_the_time_of_each_query_and_of_all():
    found = points(sample("hammerdb/tproc-h.log"))
    assert (found["TPROC-H", 1], found["TPROC-H query 14", 1]) == ({"time_ns": 2e9}, {"time_ns": 1.25e9})


def test_a_result_quoted_from_the_job_repository_is_read_once():
    text = sample("hammerdb/tproc-c.log")
    quoted = (
        '[\n "6A01",\n "8 Active Virtual Users configured",\n'
        ' "TEST RESULT : System achieved 41000 NOPM from 94500 PostgreSQL TPM"\n]\n'
    )
    assert readings(text + quoted) == readings(text)
    assert points(quoted) == points(text)


def test_each_test_of_a_log_file_has_its_own_users():
    def log(*users):
        steps = (
            "Executing Query 14 (1 of 22)",
            "query 14 completed in 1.5 seconds",
            "Completed 1 query set(s) in 9 seconds",
        )
        return "Hammerdb Log @ Mon Mar 03\n" + "".join(
            f"Vuser {user}:{step}\n" for step in steps for user in users
        )

    text = log(1) + log(1, 2) + log()
    assert [r.concurrency for r in readings(text) if r.workload == "TPROC-H"] == [1, 2, 2]
    assert not warnings(text)


def test_errors_that_users_print_are_a_warning():
    text = sample("hammerdb/tproc-c.log").replace(
        "Vuser 1:Test", "Vuser 2:ERROR: deadlock detected\nVuser 1:Test"
    )
    assert "deadlock detected" in warnings(text)


def test_the_transaction_counter_after_the_ramp_up_is_the_timeline():
    counter = (
        "5 PostgreSQL tpm\nVuser 1:Timing test period of 1 in minutes\n90 PostgreSQL tpm\n96 PostgreSQL tpm\n"
    )
    text = sample("hammerdb/tproc-c.log").replace("Vuser 1:Test", f"{counter}Vuser 1:Test")
    (timeline,) = parse(text).runs[0].timelines
    assert (timeline.seconds, timeline.metrics) == ([30, 60], {"tpm": [90, 96]})
