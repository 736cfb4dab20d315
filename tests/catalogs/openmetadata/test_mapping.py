"""Names, types and settings, with no server."""

import random

import pytest
from pydantic import ValidationError

from provisa_dagster.catalogs.openmetadata.column_types import column_type
from provisa_dagster.catalogs.openmetadata.marks import Owner, claims_in, unmarked_text
from provisa_dagster.catalogs.openmetadata.names import fqn, names_in, spell
from provisa_dagster.catalogs.openmetadata.settings import OpenMetadataSettings
from tests.servers.openmetadata import rules


def test_any_name_is_accepted_and_no_two_share_a_spelling():
    pieces = [":", "::", ">", '"', ".", "\n", "a", "__reserved__", "quote__", "🧾" * 70]
    chance = random.Random(1)
    names = {"".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(2_000)}
    spellings = set(map(spell, names))
    assert len(spellings) == len(names)
    for spelled in spellings:
        rules.check_name(spelled)
        assert names_in(fqn("service", spelled)) == ["service", spelled]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("INTEGER", {"dataType": "INT"}),
        ("varchar", {"dataType": "STRING"}),
        ("char(2)", {"dataType": "CHAR", "dataLength": 2}),
        ("varbinary(16)", {"dataType": "VARBINARY", "dataLength": 16}),
        ("numeric(12, 2)", {"dataType": "NUMERIC", "precision": 12, "scale": 2}),
        ("number(2, 5)", {"dataType": "DECIMAL", "precision": 2}),
        ("timestamptz", {"dataType": "TIMESTAMPZ"}),
        ("jsonb", {"dataType": "JSON"}),
        ("int8[]", {"dataType": "ARRAY", "arrayDataType": "BIGINT"}),
        ("array", {"dataType": "ARRAY", "arrayDataType": "UNKNOWN"}),
        ("struct<a:int>", {"dataType": "RECORD"}),
        ("hyperloglog", {"dataType": "UNKNOWN"}),
    ],
)
def test_column_types(text, expected):
    assert column_type(text) == expected | {"dataTypeDisplay": text.lower()}
    rules.check_columns([{"name": "field", **expected}])


def test_a_mark_survives_the_sanitiser_and_is_not_confused_with_the_text():
    owner, text = Owner("acme (eu), ltd", "acme", adopts=False), "<b>a</b> = {{b}} &amp;"
    stored = {"description": rules.sanitised(owner.describe({}, text, {"owner": ["o'neil, x"]}))}
    assert owner.marked(stored)
    assert (unmarked_text(stored), claims_in(stored)["owner"]) == (text, ["o'neil, x"])
    forged = "Published by Provisa (org other, namespace acme)"
    assert owner.marked({"description": owner.describe({}, forged, {})})


@pytest.mark.parametrize("path", ["", "/", "/api", "/api/v1/"])
def test_the_endpoint_may_end_in_the_api_path(path):
    assert settings(endpoint=f"https://om.example.com{path}").endpoint == "https://om.example.com"


def test_a_password_is_refused():
    with pytest.raises(ValidationError, match="takes no password"):
        settings(endpoint="https://om.example.com", auth_mode="basic", username="a", token="b")


def settings(**stated):
    return OpenMetadataSettings(id="om", provider="openmetadata", domains=["*"], **stated)
