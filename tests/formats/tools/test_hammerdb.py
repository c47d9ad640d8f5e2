from tests.formats.tools.sample_files import points, readings, sample, warnings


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
