import random

import pytest

from provisa_dagster.catalogs.openlineage.names import checked_namespace, original, spell


@pytest.mark.parametrize(
    "name", ["db.public.orders", "a/b c", "50% off", "a%20b", "売上", "x" * 255]
)
def test_a_name_that_marquez_can_hold_is_left_as_it_is(name):
    assert spell(name) == name


def test_spelling_is_reversible_and_leaves_no_control_character():
    chance = random.Random(1)
    for _ in range(5_000):
        name = "".join(chance.choices("%%%0125A\0\n\x1f", k=chance.randrange(8)))
        assert spell(name).isprintable()
        assert original(spell(name)) == name


def test_long_names_are_shortened_and_stay_apart():
    spelt = {spell("x" * 300 + ending) for ending in "ab"}
    assert [len(name) for name in spelt] == [255, 255]


@pytest.mark.parametrize("namespace", ["two words", "größe", "", "a\n"])
def test_a_namespace_that_would_break_marquez_is_refused(namespace):
    with pytest.raises(ValueError, match="set `namespace`"):
        checked_namespace(namespace)
