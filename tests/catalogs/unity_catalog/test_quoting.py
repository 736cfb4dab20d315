"""Any text comes back as it was written, and none ends a statement."""

import random

import pytest
import sqlglot
from sqlglot import exp

from provisa_dagster.catalogs.unity_catalog import sql
from tests.conformance.shop import STORES, column, tag
from tests.servers.unity_catalog.grammar import SqlError, Statement

PIECES = [
    *"'\"`\\$%_;\n\r\t .,:=/()é売🧾a",
    *("''", "``", "$$", "$name", "\\'", "\\n", "\\u0041", "--", "/*", "*/", "'; DROP VIEW v; --"),
]


def awkward(rng, pieces=PIECES):
    return "".join(rng.choices(pieces, k=rng.randint(1, 12)))


def test_a_literal_and_a_name_read_back_as_the_same_text():
    rng = random.Random(7)
    for _ in range(2_000):
        text, name = awkward(rng, [*PIECES, "\x01", "\x7f", "${env:HOME}"]), awkward(rng)
        statement = Statement(f"{sql.literal(text)}, {sql.quoted(name, name)}")
        assert statement.text() == text
        statement.expect(",")
        assert statement.path() == (name, name)
        statement.end()


def test_another_parser_also_sees_one_statement_with_the_same_text():
    rng = random.Random(11)
    view = sql.Securable("VIEW", ("main", "trade", "orders"))
    for _ in range(200):
        # sqlglot keeps the backslash of an escaped dollar, which Databricks drops.
        text, name = awkward(rng).replace("$", ""), awkward(rng)
        query = sql.select([name], ("main", "replicas", "orders"))
        written = sql.create_view(view, {None: text, name: text}, "mark", query)
        (parsed,) = sqlglot.parse(written, dialect="databricks")
        assert parsed.expression.named_selects == [name]
        assert {each.this for each in parsed.find_all(exp.Literal)} - {sql.MARK, "mark"} <= {text}


@pytest.mark.parametrize("written", ["'it''s'", "'$it'", "'it's'"])
def test_the_fake_punishes_careless_quoting(written):
    try:
        statement = Statement(written)
        assert statement.text() not in ("it's", "$it")
    except SqlError as error:
        assert "PARSE_SYNTAX_ERROR" in str(error)


def test_names_and_descriptions_survive_creating_and_altering(unity):
    rng = random.Random(3)
    unity.target["landed"] = {"role": unity.target["role"]}
    unity.model["tags"].append({"id": "cost-centre.eu", "applies_to": ["table", "column"]})
    for _ in range(2):
        # The model trims text, and reads `${` as a reference.
        purpose, description, alias, *texts = (f"a{awkward(rng)}z" for _ in range(19))
        columns = {f"c{n}{awkward(rng)}z": text for n, text in enumerate(texts)}
        stated = [column(name, description=text) for name, text in columns.items()]
        unity.model.table(STORES).update(description=description, alias=alias, columns=stated)
        unity.model["data_products"][1]["purpose"] = purpose
        unity.model["tag_assignments"] = [tag("cost-centre.eu", STORES, each) for each in columns]
        unity.publish()
        held, landed = unity.table(STORES), unity.landed(STORES)
        assert held.description == description
        assert {each.name: each.description for each in held.columns} == columns
        assert {each.tags for each in held.columns} == {("cost_centre_eu",)}
        assert landed.comment == description
        assert {each.name: each.comment for each in landed.columns.values()} == columns
        assert purpose in [schema["comment"] for schema in unity.view.schemas()]
        assert unity.ddl_of_a_publish() == []
