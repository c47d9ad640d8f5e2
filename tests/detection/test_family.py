import pytest

from apps.detection.family import Family, Member
from apps.detection.order import END, START, Position


def parent_of(tags, earlier):
    family = Family()
    for number, one in enumerate(earlier):
        family.add(Member(number, one, Position(START.place, number)))
    return family.choose_parent(tags, END).tags


@pytest.mark.parametrize(
    ("earlier", "version", "parent"),
    [
        (["10.6.24", "11.4.9"], "10.6.25", "10.6.24"),
        (["10.6.9", "10.6.10", "10.6.30", "11.4.9"], "10.6.25", "10.6.10"),
        (["6.2-rc1", "6.2-rc2", "6.1.9"], "6.2", "6.2-rc2"),
        (["10.6.24", "11.4.9"], "12.0.1", "11.4.9"),
        (["8.0.36-gf1a2b3c", "8.0.36-g0a1b2c3"], "8.0.36-gffe1234", "8.0.36-g0a1b2c3"),
        (["10.6.24", *(f"11.{n}.0" for n in range(300))], "10.6.25", "10.6.24"),
        (["16.2", "17.0"], "16.3", "16.2"),
        (["v1.2.3", "2.0.0"], "1.2.4", "v1.2.3"),
        (["sqlite3-3.45.1", "sqlite3-3.46.0"], "sqlite3-3.45.2", "sqlite3-3.45.1"),
        (["10.6.24", "11.4.9"], "10.6.23", "10.6.24"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_version_follows_the_nearest_lower_one_of_its_series(earlier, version, parent):
    assert parent_of({"version": version}, [{"version": one} for one in earlier]) == {"version": parent}


def test_the_fewest_differing_tags_win_however_long_ago():
    earlier = [{"os": "old", "version": "a"}, *({"os": "new", "version": f"b{n}"} for n in range(300))]
    assert parent_of({"os": "old", "version": "c"}, earlier) == earlier[0]
