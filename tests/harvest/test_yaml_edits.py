"""An edited text reads as the new data, and keeps the comments of all that stays."""

import random
import re
from copy import deepcopy

import pytest
import yaml

from provisa_dagster.harvest.promotion.yaml_edits import edited
from provisa_dagster.sources.writing import to_yaml

VALUES = [
    "plain",
    "a: b",
    "two\nlines",
    "kept\n\n  gap",
    "é名😀",
    "#",
    "",
    True,
    None,
    [],
    ["*", "x"],
]


class Indenting(yaml.SafeDumper):
    def increase_indent(self, flow=False, indentless=False):
        return super().increase_indent(flow, False)


LAYOUTS = {
    "ours": lambda data: to_yaml(data).decode(),
    "indented": lambda data: yaml.dump(data, Dumper=Indenting, indent=4, sort_keys=False),
    "flowing": lambda data: yaml.dump(data, Dumper=Indenting, default_flow_style=None),
}


def thing(chance, name, depth):
    made = {"name": name} | {
        key: deepcopy(chance.choice(VALUES)) for key in chance.sample("abcd", 2)
    }
    if depth:
        made["parts"] = [
            thing(chance, f"{name}{n}", depth - 1) for n in range(chance.randint(0, 3))
        ]
    return made


def disturb(chance, made):
    key = chance.choice("abcdef")
    if chance.random() < 0.4:
        made[key] = deepcopy(chance.choice(VALUES))
    if chance.random() < 0.3:
        made.pop(chance.choice("abcd"), None)
    if "parts" in made:
        made["parts"] = [disturb(chance, each) for each in made["parts"] if chance.random() < 0.8]
        made["parts"] += [thing(chance, "new", 1) for _ in range(chance.random() < 0.3)]
    return made


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_change_reads_back(layout):
    for seed in range(200):
        chance = random.Random(seed)
        old = {"top": [thing(chance, "t", 2)], "z": "end"}
        new = {"top": [disturb(chance, deepcopy(old["top"][0]))], "z": "end", "more": [{"id": "x"}]}
        text = "# Heading.\n" + re.sub("z: end\n", "z: end  # Last.", LAYOUTS[layout](old))
        result = edited(text, old, new)
        assert yaml.safe_load(result) == new, seed
        assert result.startswith("# Heading.\n") and "z: end  # Last.\n" in result, seed


def test_only_the_lines_of_what_changed_differ():
    text = "t:\n  - name: a  # why\n    draft: true\n    note: x # mine\n\n"
    text += "    cols:\n    - {name: c}\n"
    new = {"t": [{"name": "a", "note": "y\nz", "cols": [{"name": "c", "to": ["*"]}], "in": "p"}]}
    assert edited(text, yaml.safe_load(text), new) == (
        "t:\n  - name: a  # why\n    note: |- # mine\n      y\n      z\n    in: p\n\n"
        "    cols:\n    - {name: c, to: ['*']}\n"
    )
