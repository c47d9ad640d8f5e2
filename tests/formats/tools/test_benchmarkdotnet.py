from datetime import UTC, datetime

from apps.formats.model import Limits
from apps.formats.source import Source
from apps.formats.uploads import read_upload
from tests.formats.tools.sample_files import points, repeats, sample

BRIEF = sample("benchmarkdotnet/brief.json")


def test_each_benchmark_gives_its_time_and_allocations():
    assert points(BRIEF) == {
        ("Shop.Maps.Get(Size: 100)", None): {"time_ns": 41.25, "allocated_bytes": 0},
        ("Shop.Maps.Put(Size: 100)", None): {"time_ns": 1520.5, "allocated_bytes": 4096},
    }
    assert repeats(BRIEF, "time_ns")[0][4:6] == (0.5, 15)


def test_two_jobs_of_one_benchmark_stay_apart_without_their_random_ids():
    text = BRIEF.replace("Put", "Get").replace("DefaultJob", "Job-QWERTY(Runtime=.NET 6.0)", 1)
    (run,) = read_upload([Source(text.encode())], {}, Limits(), datetime.now(UTC)).runs
    jobs = {name.workload.removeprefix("Shop.Maps.Get(Size: 100) ") for name in run.values}
    assert jobs == {"(Runtime=.NET 6.0)", "(DefaultJob)"}
