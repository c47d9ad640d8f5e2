import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.formats.folders.batches import batches
from apps.formats.folders.patterns import Pattern
from apps.formats.folders.proposals import by_its_name, propose
from apps.formats.model import Limits
from apps.inputs.errors import InputError


@pytest.mark.parametrize(
    ("pattern", "path", "values"),
    [
        ("*/{tag.db}/s.{workload}.{concurrency}.log", "t/my-5.6/s.a.b.64.log", ["my-5.6", "a.b", "64"]),
        ("{concurrency}_{workload}", "64_oltp_read_2", ["64", "oltp_read_2"]),
        ("{workload}{concurrency}", "read64", ["read", "64"]),
        ("./{workload} (1)+.log", "a (1)+.log", ["a"]),
        ("**/{kernel}/*", "a/b/6.1/log", ["6.1"]),
        ("**/{kernel}/*", "6.1/log", ["6.1"]),
        ("{kernel}/{kernel}.log", "6.1/6.1.log", ["6.1"]),
        ("{kernel}/{kernel}.log", "6.1/6.2.log", None),
        ("*/{workload}.log", "a/b/c.log", None),
        ("{workload}.{concurrency}.log", "ro.prepare.log", None),
        ("*a" * 40 + "b*", "a" * 250, None),
    ],
)
def test_a_path_gives_its_fields(pattern, path, values):
    found = Pattern(pattern).match(path)
    assert (found and list(found.values())) == values


@given(st.lists(st.text("ab.", max_size=2), min_size=4, max_size=4), st.text("ab.", max_size=12))
def test_a_pattern_matches_as_greedy_groups_would(texts, name):
    pattern = "x{}{{workload}}{}*{}{{kernel}}{}".format(*texts)
    plain = re.fullmatch("x{}(.+){}.*{}(.+){}".format(*map(re.escape, texts)), f"x{name}")
    found = Pattern(pattern).match(f"x{name}")
    assert (found and tuple(found.values())) == (plain and plain.groups())


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("{database}/*", "{tag.database}"),
        ("{threads}", "concurrency"),
        ("{workload.log", "partner"),
        ("{dry_run}", "whole upload"),
        ("a/**/b", "only at its start"),
    ],
)
def test_a_faulty_pattern_says_what_to_write(pattern, words):
    with pytest.raises(InputError, match=re.escape(words)):
        Pattern(pattern)


@pytest.mark.parametrize(
    ("shape", "choices", "pattern"),
    [
        (
            "t/{}/sysbench.{}.{}.log",
            ["mariadb-10.3 mysql-5.6", "ro rw", "1 8 64"],
            "*/{tag.database}/sysbench.{workload}.{concurrency}.log",
        ),
        (
            "{}/run{}/{}_t{}.txt",
            ["glibc jemalloc", "1 2", "oltp_read_only oltp_insert", "1 2"],
            "{allocator}/run*/{workload}_t{concurrency}.txt",
        ),
        ("{}/{}/out.log", ["8.0.35 8.0.36", "2024-01-02 2024-01-03"], "{tag.version}/{started_at}/out.log"),
        ("{}/{}/sb.{}.log", ["a b", "c d", "x y.z"], "{tag.variant}/{tag.variant2}/sb.{workload}.log"),
        ("{}.log", ["mysql-8 mysql-9"], "{tag.database}.log"),
        ("ro.{}.log", ["1 2 3"], "ro.{tag.number}.log"),
    ],
)
def test_a_pattern_is_proposed_from_the_paths(shape, choices, pattern):
    paths = [shape.format(*words) for words in product(*map(str.split, choices))]
    assert propose([*paths, "t/README", "t/a/my.cnf"], by_its_name) == pattern


def test_a_stray_log_does_not_blur_the_pattern_of_the_others():
    paths = [f"{name}/sysbench.{test}.{n}.log" for name in "ab" for test in ("ro", "rw") for n in (1, 8, 64)]
    assert (
        propose([*paths, "a/x y.log"], by_its_name) == "{tag.variant}/sysbench.{workload}.{concurrency}.log"
    )


def planned(sizes, limit, halve=False):
    pattern = Pattern("{tag.db}/{workload}.*")
    return batches(
        {path: pattern.match(path) for path in sizes}, sizes, Limits(body_bytes=limit), halve=halve
    )


def test_batches_keep_runs_whole_and_else_repeats_together():
    sizes = {f"{db}/{work}.{n}": 10_000 for db in "ab" for work in "xy" for n in (1, 2)}
    paths = list(sizes)
    assert planned(sizes, 200_000) == [paths]
    assert planned(sizes, 200_000, halve=True) == planned(sizes, 90_000) == [paths[:4], paths[4:]]
    assert planned(sizes, 45_000) == [paths[n : n + 2] for n in (0, 2, 4, 6)]
    assert planned({"a/x.1": 1, "a/x.2": 1}, 45_000, halve=True) == [["a/x.1"], ["a/x.2"]]
