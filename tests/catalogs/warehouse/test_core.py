"""The pure parts: the engine's URL, foreign keys, and marks."""

import pytest

from provisa_dagster.catalogs.protocol import Skipped
from provisa_dagster.catalogs.settings import Engine
from provisa_dagster.catalogs.warehouse.descriptions import marked, unmarked
from provisa_dagster.catalogs.warehouse.engine_url import locate, reveal
from provisa_dagster.catalogs.warehouse.landed import landed_tables
from provisa_dagster.snapshot.types import Address, Column, Relationship, Snapshot, Table
from provisa_dagster.transport.credential import Credential, scrub


def engine(url):
    return Engine("snowflake", Credential(url))


def test_an_address_holds_no_secret_and_is_itself_a_url():
    whole = engine("snowflake://me:p%40ss-word@Acme-Prod/my%20db/public?role=R&token=t0ken")
    located = locate(whole, "snowflake")
    address = located.address("role", segments=1)
    assert address == "snowflake://acme-prod/my%20db?role=R"
    assert locate(engine(address), "snowflake").address("role", segments=1) == address
    assert (located.password, reveal(whole, located).password) == (None, "p@ss-word")
    assert scrub("it was p@ss-word") == "it was ***"


@pytest.mark.parametrize(
    "url",
    [
        "snowflake://me:12/hunter2@acme/db",
        "snowflake://me:hunter2#@acme/db",
        "snowflake://me:[hunter2@acme/db",
        "snowflake://me:hunter2/db",
        "postgresql://me:hunter2@acme/db",
        "me:hunter2@acme",
    ],
)
def test_a_url_that_cannot_be_read_is_refused_and_not_shown(url):
    with pytest.raises(ValueError, match="percent-encode") as refusal:
        locate(engine(url), "snowflake")
    assert "hunter2" not in str(refusal.value)


def table(name, key, storage="replica"):
    columns = tuple(Column(each, "", primary_key=each in key) for each in "abc")
    address = Address("snowflake", None, "org_acme_export", name, "view", storage)
    return Table(name, "", "s", "p", name, "d", columns, address=address)


def keys_of(*joins, kind="direct"):
    tables = (table("one", "ab"), table("many", "c"), table("lake", "a", "parquet"))
    relationships = tuple(
        Relationship("join", "", kind, source, tuple(ours), target, tuple(theirs), cardinality)
        for source, ours, target, theirs, cardinality in joins
    )
    found = list(landed_tables(Snapshot("acme", "r", tables=tables, relationships=relationships)))
    return [each.message for each in found if isinstance(each, Skipped)] or [
        (key.table, key.columns, key.parent, key.parent_columns)
        for each in found
        for key in each.foreign_keys
    ]


FORWARD = ("many", "ac", "one", "ba", "many-to-one")
BACKWARD = ("one", "ba", "many", "ac", "one-to-many")


@pytest.mark.parametrize(
    "joins", [[FORWARD], [BACKWARD], [FORWARD, BACKWARD], [(*BACKWARD[:4], "one-to-one")]]
)
def test_a_foreign_key_points_at_a_primary_key_in_its_order(joins):
    assert keys_of(*joins) == [("many", ("c", "a"), "one", ("a", "b"))]


def test_no_other_join_is_a_foreign_key():
    assert keys_of(FORWARD, kind="junction") == []
    assert "primary key" in keys_of(("many", "a", "one", "a", "many-to-one"))[0]
    assert "not landed" in keys_of(("many", "a", "lake", "a", "many-to-one"))[0]


@pytest.mark.parametrize("text", ["", "Words.", "Two\n\nparagraphs\n", marked("x", {"org": "b"})])
def test_a_mark_comes_off_as_it_went_on(text):
    assert unmarked(marked(text, {"org": 'a\n"b'})) == (text, {"org": 'a\n"b'})
