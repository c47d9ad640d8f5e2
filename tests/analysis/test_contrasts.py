from itertools import product

from apps.analysis.effects.contrasts import contrasts


def found(*configurations):
    return [(one.tag, one.confounders, one.pairs) for one in contrasts(configurations)]


def test_a_grid_gives_each_tag_alone_from_its_earlier_value_to_its_later():
    grid = [{"kernel": kernel, "allocator": name} for kernel, name in product(("6.9", "6.10"), ("tc", "je"))]
    assert found(*grid) == [("kernel", [], [(0, 2), (1, 3)]), ("allocator", [], [(0, 1), (2, 3)])]


def test_the_order_of_values_is_the_projects_even_where_one_machine_ran_them_backwards():
    runs = [("a", "old"), ("a", "new"), ("b", "new"), ("b", "old")]
    kernel = found(*({"hardware": box, "kernel": kernel} for box, kernel in runs))[1]
    assert kernel == ("kernel", [], [(0, 1), (3, 2)])


def test_tags_that_only_change_together_name_each_other():
    assert found({"kernel": "1", "os": "a"}, {"kernel": "2", "os": "b"}) == [
        ("kernel", ["os"], [(0, 1)]),
        ("os", ["kernel"], [(0, 1)]),
    ]


def test_a_configuration_between_two_removes_their_joint_effect():
    steps = [("4.8", "none"), ("4.13", "pti=on"), ("4.13", "pti=off")]
    assert found(*({"kernel": kernel, "mitigations": flags} for kernel, flags in steps)) == [
        ("kernel", [], [(0, 2)]),
        ("mitigations", [], [(2, 1)]),
    ]


def test_a_few_values_are_all_compared_but_a_succession_only_step_by_step():
    assert len(found(*({"allocator": name} for name in "abc"))) == 3
    releases = found(*({"version": str(number)} for number in range(30)))
    assert [pairs for _, _, pairs in releases] == [[(number, number + 1)] for number in range(29)]


def test_a_tag_that_appears_is_a_change():
    assert found({"kernel": "1"}, {"kernel": "1", "lto": "on"}) == [("lto", [], [(0, 1)])]
