import json

import pytest

from provisa_dagster.problems import BadInput
from provisa_dagster.quality.results_file import parse_results


def named(name):
    result = {"check_id": "a", "table": "t", "kind": "unique", "status": "pass", "at": "2026-01-31"}
    (read,) = parse_results("r.json", json.dumps({"results": [result | {"name": name}]}).encode())
    return read.name


def test_a_name_may_hold_joiners_but_no_control_character():
    joined = "\U0001f469\u200d\U0001f4bb and a\u200cb"
    assert named(joined) == joined
    with pytest.raises(BadInput, match="control character"):
        named("\x1b[31mred")
