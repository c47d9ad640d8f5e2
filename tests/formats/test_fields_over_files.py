from datetime import UTC, datetime

import pytest

from apps.formats.model import Limits
from apps.formats.source import Source
from apps.formats.uploads import read_upload
from apps.inputs.errors import InputError


def upload(*tables, **fields):
    return read_upload([Source(table.encode()) for table in tables], fields, Limits(), datetime.now(UTC))


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [("kernel", "4.4", "4.9"), ("commit", "abc", "def"), ("started_at", "2025-03-01", "2025-03-02")],
)
def test_a_field_does_not_average_what_the_file_keeps_apart(name, first, second):
    with pytest.raises(InputError, match=f"the field {name} would average"):
        upload(f"{name},qps\n{first},1000\n{second},900\n", **{name: first})


def test_a_field_wins_where_nothing_is_averaged():
    (run,) = upload("kernel,threads,qps\n4.4,1,100\n4.9,8,700\n", kernel="6.1").runs
    assert (run.tags, len(run.values)) == ({"kernel": "6.1"}, 2)


def test_a_field_may_make_repeats_of_two_files():
    (run,) = upload("date,qps\n2025-03-01,100\n", "date,qps\n2025-03-02,102\n", started_at="2025-03-01").runs
    assert [value.n for value in run.values.values()] == [2]
