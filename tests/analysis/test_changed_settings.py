import pytest

from apps.analysis.compare.causes import unexplained_facts
from apps.analysis.text.settings import with_settings
from apps.analysis.text.wording import change_list

LISTING = {f"variable_{number}": "1" for number in range(300)}
SWITCHES = ",".join(f"switch_{number}=on" for number in range(20))


def named(old, new, **tags):
    before, after = ({f"setting.{name}": value for name, value in side.items()} for side in (old, new))
    return change_list(with_settings(tags, unexplained_facts(before, after, tags)))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ({"pool": "34359738368"}, {"pool": "8589934592"}, "pool 32G → 8G"),
        ({"pool": "1G", "fsync": "ON"}, {"pool": "1024M", "fsync": "1"}, ""),
        ({"maxmemory": "1g"}, {"maxmemory": "1gb"}, "maxmemory 1g → 1gb"),
        ({"save": "60 1"}, {"save": "", "flush": "2"}, "save 60 1 → (empty) and flush (not set) → 2"),
        ({"o": f"{SWITCHES},mrr=on"}, {"o": f"{SWITCHES},mrr=off"}, "o mrr=on → mrr=off"),
        (
            {"datadir": "/a", "pool": "1G"},
            {"datadir": "/b", "pool": "2G"},
            "pool 1G → 2G and datadir /a → /b",
        ),
        ({}, {"pool": "1G"}, ""),
        ({"pool": "1G"}, LISTING | {"pool": "1073741824"}, ""),
    ],
)
def test_a_setting_is_named_if_its_meaning_changed(old, new, words):
    assert named(old, new) == words


def test_what_a_new_release_brings_is_not_named_but_its_new_default_is():
    old, new = (
        LISTING | {"version": "8.0", "io": "200"},
        LISTING | {"version": "8.4.1", "io": "10000", "new": "1"},
    )
    assert named(old, new, database=("8.0", "8.4")) == "database 8.0 → 8.4 and io 200 → 10000"


def test_a_setting_that_a_tag_spells_out_is_named_once():
    assert named({"pool_size": "1G"}, {"pool_size": "2G"}, pool=("1G", "2G")) == "pool 1G → 2G"
