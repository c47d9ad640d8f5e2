import pytest

from apps.inputs.errors import InputError
from tests.formats.tools.sample_files import points, readings, repeats, sample

TERSE = sample("fio/terse.txt")
MIXED = TERSE.splitlines()[2].split(";")


def test_clones_add_up_and_the_block_size_names_the_work():
    found = points(TERSE)
    assert found["reads (4k)", None] == pytest.approx(
        {"read_iops": 998, "read_mib_s": 3.9, "read_latency_avg_ms": 0.1294}, rel=1e-3
    )
    assert found["mixed (4k)", None]["write_latency_p99_ms"] == 0.044


def test_lines_of_one_name_are_repeats_once_their_shares_are_whole():
    line = ";".join(MIXED).replace("33.400134%", "100.000000%") + "\n"
    assert [one.value for one in repeats(line * 3, "read_iops")] == [499] * 3


@pytest.mark.parametrize(("start", "more"), [(["2"], 0), (["4", "fio-3.33"], 0), (["5", "fio-3.33"], 6)])
def test_each_version_has_its_own_layout(start, more):
    read, write, trim = MIXED[5:46], MIXED[46:87], TERSE.split(";")[46:87]
    fields = [
        *start,
        *MIXED[2:5],
        *(field for way in (read, write, trim) for field in way + ["0"] * more),
        *MIXED[87:],
    ]
    assert readings(";".join(fields)) == readings(";".join(MIXED))


def test_beside_another_form_it_is_not_read_again():
    assert readings(TERSE + sample("fio/two-jobs.json")) == readings(sample("fio/two-jobs.json"))


def test_a_job_with_an_error_has_failed():
    with pytest.raises(InputError, match="error 28"):
        points(";".join([*MIXED[:4], "28", *MIXED[5:]]))


@pytest.mark.parametrize("mark", ",.")
def test_rates_that_a_spreadsheet_grouped_in_thousands_are_the_same(mark):
    grouped = [*MIXED[:6], *(f"{int(rate):,}".replace(",", mark) for rate in MIXED[6:8]), *MIXED[8:]]
    assert grouped != MIXED
    assert readings(";".join(grouped) + "\n") == readings(";".join(MIXED) + "\n")
