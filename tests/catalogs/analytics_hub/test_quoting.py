"""Any text comes back as it was written, and none ends a statement."""

import random

import pytest
import sqlglot

from provisa_dagster.catalogs.analytics_hub import sql
from provisa_dagster.catalogs.analytics_hub.names import TableName
from tests.catalogs.unity_catalog.test_quoting import PIECES, awkward
from tests.conformance.shop import STORES, column
from tests.publishing import about
from tests.servers.analytics_hub.grammar import parse_query, tokens
from tests.servers.fake import Refusal
from tests.servers.harness import ROLE

HARSHER = [*PIECES, "'''", '"""', "#", "\x00", "\x7f", "\u2028"]
IN_COLUMN_NAMES = [*"&%=+:'<>#|-_ é売", "''", "--"]


def test_names_and_texts_read_back_the_same_and_end_no_statement():
    rng = random.Random(7)
    for _ in range(1_000):
        text, name = awkward(rng, HARSHER), awkward(rng, HARSHER)
        table = TableName("acme", "replicas", name)
        query = sql.select([name, text], table)
        assert parse_query(query) == ([name, text], table)
        notes = {"description": text, "labels": {}, "columns": {name: text}}
        written = sql.create_view(table, notes, query)
        found = tokens(written)
        assert [value for kind, value in found if kind == "text"] == [text, text]
        assert ("word", ";") not in found
        assert len(written.splitlines()) == 1


@pytest.mark.parametrize("written", ["'it's'", "'a\nb'", "`a\\d`", "'a\\'"])
def test_the_fake_punishes_careless_quoting(written):
    with pytest.raises(Refusal, match="Syntax error"):
        tokens(written)


def test_names_and_descriptions_survive_creating_and_altering(project):
    rng = random.Random(3)
    project.target["landed"] = {"role": ROLE}
    for _ in range(2):
        purpose, description, *texts = (f"a{awkward(rng)}z" for _ in range(18))  # the model trims
        columns = {f"c{n}{awkward(rng, IN_COLUMN_NAMES)}z": text for n, text in enumerate(texts)}
        stated = [column(name, description=text) for name, text in columns.items()]
        project.model.table(STORES).update(description=description, columns=stated)
        project.model["data_products"][1]["purpose"] = purpose
        planned = [each for target in project.plan()["targets"] for each in target["sql"]]
        assert {len(sqlglot.parse(each, dialect="bigquery")) for each in planned} == {1}
        project.publish()
        shared = project.view.send("GET", project.view.view_of(STORES))
        for held in (shared, project.landed(STORES)):
            assert held["description"] == description
            assert {f["name"]: f["description"] for f in held["schema"]["fields"]} == columns
        assert project.listings()["outlets"]["description"] == purpose
        assert project.writes_of_a_publish() == []


def test_a_name_that_bigquery_cannot_have_is_reported_and_never_sent(project):
    table = project.model.add_table("a`; DROP SCHEMA x; --")
    project.model.table(STORES)["columns"].append(column("b`, secret, `c"))
    errors = project.try_publish().errors
    assert "allows no table named" in about(errors, table)[0]
    assert "allows no column" in about(errors, STORES)[0]
    assert project.columns(STORES) == ["city", "id"]
    assert "DROP" not in project.fake.received_text()
