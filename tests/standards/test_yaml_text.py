import random

import pytest
import yaml

from provisa_dagster.standards.yaml_text import yaml_text
from tests.standards.snapshots import AWKWARD


@pytest.mark.parametrize("loader", [yaml.SafeLoader, yaml.CSafeLoader])
def test_any_text_reads_back_as_key_and_as_value(loader):
    chance = random.Random(1)
    letters = " \n\n\t\r\x85\u2028\xa0-.:#'\"|>?0a_é"
    noise = ["".join(chance.choices(letters, k=chance.randrange(6))) for _ in range(1_500)]
    for text in AWKWARD + noise:
        document = {text: [text], "last": text}
        assert yaml.load(yaml_text(document), loader) == document


@pytest.mark.parametrize("text", ["0o17", "1e3", "+1E3", "089", "y", "N", "-.5", ".NaN", "_1"])
def test_quotes_what_only_other_readers_would_take_for_a_number_or_flag(text):
    assert yaml_text({"a": text}) == f"a: '{text}'\n"


def test_escapes_what_only_one_version_takes_for_a_line_break():
    assert yaml_text({"a": "x\x85y\u2028z"}) == 'a: "x\\Ny\\Lz"\n'


def test_other_values_keep_their_type():
    document = {"a": [0, -7, 1.0, 1e17, 1e-7, True, None, [], {}]}
    assert repr(yaml.safe_load(yaml_text(document))) == repr(document)


def test_reads_well():
    twice, prose = ["Größe 注文"], "word " * 40 + "end"
    assert yaml_text({"z": twice, "a": twice, "long": prose, "lines": "one\ntwo\n"}) == (
        f"z:\n- Größe 注文\na:\n- Größe 注文\nlong: {prose}\nlines: |\n  one\n  two\n"
    )
