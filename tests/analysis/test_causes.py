import pytest

from apps.analysis.compare.causes import confounders, next_run, unexplained_facts

UNPATCHED = {"kernel": "4.4.0-104", "mitigations": "none", "allocator": "glibc"}
PATCHED = {"kernel": "4.4.0-109", "mitigations": "pti=on", "allocator": "glibc"}
SWITCHED_OFF = PATCHED | {"mitigations": "pti=off"}


@pytest.mark.parametrize(
    ("new", "asked", "expected"),
    [
        (PATCHED, ["kernel"], ["mitigations"]),
        (PATCHED, ["kernel", "mitigations"], []),
        (PATCHED, [], ["kernel", "mitigations"]),
        (SWITCHED_OFF, ["kernel"], []),
        (SWITCHED_OFF, [], []),
        (SWITCHED_OFF, ["commit"], ["kernel"]),
    ],
)
def test_confounders_are_the_real_differences_that_were_not_asked_about(new, asked, expected):
    assert confounders(UNPATCHED, new, asked) == expected


@pytest.mark.parametrize("asked", [[], ["kernel"], ["mitigations"]])
@pytest.mark.parametrize("sides", [(UNPATCHED, PATCHED), (PATCHED, UNPATCHED)])
def test_the_next_run_never_asks_for_pti_on_a_kernel_that_has_none(sides, asked):
    assert next_run(*sides, asked).tags == SWITCHED_OFF


def test_of_three_tags_the_next_run_changes_the_one_asked_about():
    advice = next_run({"os": "a", "compiler": "gcc"}, {"os": "b", "compiler": "clang", "lto": "on"}, ["os"])
    assert advice.tags == {"compiler": "gcc", "os": "b"}
    assert advice.sentence.endswith("To separate os from the others, run compiler gcc, lto (not set), os b.")


def test_a_run_that_exists_is_not_asked_for_again():
    advice = next_run(UNPATCHED, PATCHED, is_measured=lambda tags, commit: tags == SWITCHED_OFF)
    assert advice.measured
    assert "see the effects" in advice.sentence


def test_one_changed_tag_needs_no_next_run():
    assert next_run(UNPATCHED, SWITCHED_OFF) is None


def test_facts_are_reported_unless_a_tag_accounts_for_them_or_one_side_lacks_them():
    old = {"kernel": "6.1", "vulnerability.mds": "a", "microcode": "0x1", "governor": "performance"}
    new = {"kernel": "6.2", "vulnerability.mds": "b", "microcode": "0x2"}
    assert unexplained_facts(old, new, ["kernel"]) == {"microcode": ("0x1", "0x2")}
    assert list(unexplained_facts(old, new, [])) == ["kernel", "microcode", "vulnerability.mds"]


@pytest.mark.parametrize(
    ("old", "new", "commits", "expected"),
    [
        ({"kernel": "6.1"}, {"kernel": "6.6"}, (["a"], ["b"]), ["kernel", "commit"]),
        ({"kernel": "6.1"}, {"kernel": "6.6"}, (["b", "a"], ["c", "b"]), []),
        ({"kernel": "6.1"}, {"kernel": "6.6"}, ([""], ["b"]), []),
        ({"kernel": "6.1"}, {"kernel": "6.1"}, (["a"], ["b"]), []),
        ({"version": "8.4-g1111111"}, {"version": "8.4-g2222222"}, (["1" * 40], ["2" * 40]), []),
    ],
)
def test_the_commit_is_a_confounder_only_where_it_changed_beside_a_tag(old, new, commits, expected):
    assert confounders(old, new, commits=commits) == expected
    assert bool(next_run(old, new, commits=commits)) == bool(expected)


def test_of_two_tags_and_the_commit_the_next_run_changes_one_tag_alone():
    advice = next_run(UNPATCHED, PATCHED, commits=(["a"], ["b"]))
    assert (advice.tags, advice.commit) == (SWITCHED_OFF, "a")


def test_the_new_commit_on_the_old_kernel_separates_them_too():
    old, new = {"kernel": "6.1"}, {"kernel": "6.6"}
    advice = next_run(old, new, (), lambda *run: run == (old, "b"), (["a"], ["b"]))
    assert (advice.tags, advice.commit, advice.measured) == (old, "b", True)
