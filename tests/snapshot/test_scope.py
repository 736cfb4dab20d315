import pytest

from provisa_dagster.problems import BadInput
from provisa_dagster.snapshot.types import Junction, Person, Tag
from provisa_dagster.snapshot.withheld import Cause
from tests.snapshot.models import column, columns_of, hidden, join, printed, table, tagged


def test_each_withheld_table_and_column_has_its_cause(build):
    scoped = build(
        table("open", "id", hidden("pay"), "etl", domain="retail"),
        table("drafted", "id", domain="retail", draft=True),
        table("loose", "id", domain="retail", product=False),
        table("staff", "id", domain="people"),
        table("above", "id"),
        table("closed", hidden("id"), domain="retail"),
        table("plumbing", "etl", domain="retail"),
        tag_assignments=[tagged("technical", name, "etl") for name in ("open", "plumbing")],
        role="clerk",
        serving=["sales"],
    )
    assert list(columns_of(scoped, "open")) == ["id"]
    assert scoped.withheld == {
        "column:db.s.open.pay": Cause.NOT_GRANTED,
        "column:db.s.open.etl": Cause.TECHNICAL,
        "table:db.s.drafted": Cause.DRAFT,
        "table:db.s.loose": Cause.NO_PRODUCT,
        "table:db.s.staff": Cause.OTHER_DOMAIN,
        "table:db.s.above": Cause.OUT_OF_REACH,
        "table:db.s.closed": Cause.NOT_GRANTED,
        "table:db.s.plumbing": Cause.NOTHING_PUBLISHED,
        "domain:sales": Cause.OUT_OF_REACH,
        "domain:people": Cause.OTHER_DOMAIN,
        "product:sales_data": Cause.NOTHING_PUBLISHED,
        "product:people_data": Cause.NOTHING_PUBLISHED,
        "tag:technical": Cause.NOTHING_PUBLISHED,
    }


def test_a_grouping_with_no_table_is_gone_rather_than_withheld(build):
    scoped = build(
        table("orders", "id"),
        table("notes", "id", schema="private", product=False),
        tags=[{"id": "gold", "applies_to": ["source"]}],
        tag_assignments=[{"tag_id": "gold", "object_type": "source", "source_id": "soda"}],
    )
    assert set(scoped.withheld) == {"table:db.private.notes", "schema:db.private"}
    snapshot = scoped.snapshot
    assert [*snapshot.source_named, *snapshot.domain_named, *snapshot.product_named] == [
        "db",
        "sales",
        "sales_data",
    ]
    assert snapshot.tags == ()


def test_the_older_export_flag_publishes_a_table_but_no_parameter(build):
    parameter = column("_nf_day", native_filter_type="query_param")
    scoped = build(table("feed", "id", parameter, product=False, data_product=True))
    assert list(columns_of(scoped, "feed")) == ["id"]
    assert scoped.withheld == {"column:db.s.feed._nf_day": Cause.PARAMETER}
    assert (scoped.snapshot.tables[0].product, scoped.snapshot.products) == (None, ())


def test_a_public_column_is_published_from_a_domain_out_of_reach(build):
    scoped = build(table("staff", column("desk", scope="public"), "id"), role="clerk")
    assert list(columns_of(scoped, "staff")) == ["desk"]
    assert list(scoped.snapshot.domain_named) == ["sales"]


@pytest.mark.parametrize(
    ("role", "serving", "parent"),
    [("reader", ["sales"], "sales"), ("reader", ["retail"], None), ("clerk", ["*"], None)],
)
def test_a_parent_is_named_only_if_it_is_published(build, role, serving, parent):
    snapshot = build(table("tills", "id", domain="retail"), role=role, serving=serving).snapshot
    assert list(snapshot.domain_named) == [*filter(None, [parent]), "retail"]
    assert (snapshot.domains[-1].parent, snapshot.domains[-1].steward) == (parent, "boss")


def test_unknown_names_are_refused_together_with_the_nearest(build):
    with pytest.raises(BadInput, match=r"(?s)Did you mean 'reader'.*Did you mean 'sales'"):
        build(table("orders", "id"), role="raeder", serving=["sails"])


def test_a_key_with_a_withheld_part_is_no_key(build):
    key = {"is_primary_key": True}
    tables = [table("lines", column("a", **key), hidden("b", **key))]
    assert not columns_of(build(*tables), "lines")["a"].primary_key
    assert all(c.primary_key for c in columns_of(build(*tables, role="boss"), "lines").values())


def test_a_type_does_not_spell_out_a_withheld_part(build):
    ssn = {"name": "ssn", "visible_to": ["boss"]}
    person = {"name": "person", "type": "row(ssn text)", "fields": [ssn]}
    kind = "struct<person: row(ssn text)>"
    tables = [table("t", column("c", data_type=kind, object_fields=[person]))]
    assert columns_of(build(*tables), "t")["c"].data_type == "struct"
    assert "ssn" not in printed(build(*tables))
    assert columns_of(build(*tables, role="boss"), "t")["c"].data_type == kind


@pytest.mark.parametrize("closed", [None, "id", "code", "left", "right", "kind"])
def test_a_relationship_goes_with_any_column_that_it_names(build, closed):
    def columns(*names):
        return ["other", *(hidden(name) if name == closed else name for name in names)]

    via = {"via_table": "links", "via_source_column": "left", "via_target_column": "right"}
    typed = {"via_type_column": "kind", "via_type_value": "twin"}
    scoped = build(
        table("a", *columns("id")),
        table("b", *columns("code")),
        table("links", *columns("left", "right", "kind")),
        relationships=[join("twins", "a.id", "b.code", **via, **typed)],
    )
    if closed:
        assert "twin" not in printed(scoped)
        assert scoped.withheld["relationship:twins"] is Cause.NAMES_WITHHELD
    else:
        [found] = scoped.snapshot.relationships
        assert found.kind == "junction"
        assert found.via == Junction("db.s.links", ("left",), ("right",), "kind", "twin")


def test_a_tag_goes_with_what_it_is_on(build):
    scoped = build(
        table("orders", "buyer", hidden("card"), modeling_role="fact"),
        tag_assignments=[
            tagged("entity:customer", "orders", "buyer", reason="Who paid."),
            tagged("pii", "orders", "card"),
        ],
    )
    assert columns_of(scoped, "orders")["buyer"].tags == (Tag("entity", "customer", "Who paid."),)
    assert scoped.snapshot.tables[0].tags == (Tag("fact"),)
    assert [tag.id for tag in scoped.snapshot.tags] == ["entity", "fact"]
    assert "tag:pii" in scoped.withheld


def test_owners_and_stewards_are_the_members_whose_grant_is_in_force(build):
    members = [
        {"id": "owner", "email": "owner@example.com", "roles": ["boss"], "expires": "2030-06-20"},
        {"id": "former", "email": "former@example.com", "roles": ["boss"], "expires": "2030-06-01"},
        {"id": "desk", "roles": ["reader"]},
    ]
    product = {"id": "sales_data", "domain_id": "sales", "name": "Sales"}
    snapshot = build(
        table("orders", "id"),
        members=members,
        data_products=[{**product, "owner_role": "boss", "team_role": "reader"}],
    ).snapshot
    owner = Person("owner", "owner@example.com")
    assert snapshot.products[0].owners == snapshot.domains[0].stewards == (owner,)
    assert snapshot.products[0].team == (Person("desk"),)


@pytest.mark.parametrize(("ttl", "seconds"), [(None, 60), (0, 0), (5, 5), (-1, None)])
def test_freshness(build, ttl, seconds):
    sources = [{"id": "db", "type": "postgresql", "cache_ttl": 60}]
    scoped = build(table("orders", "id", cache_ttl=ttl), sources=sources)
    assert scoped.snapshot.tables[0].freshness_seconds == seconds


def test_uris_encode_every_segment_but_keep_the_slash_of_a_domain(build):
    odd = table("t", column("c", alias="a/b é"), domain="eu/west x", product=False, alias="p#q")
    scoped = build(
        odd | {"data_product": True},
        domains=[{"id": "eu/west x"}, {"id": "retail"}],
        data_products=[],
    )
    wanted = "provisa://default/eu/west%20x/tables/p%23q#field:a%2Fb%20%C3%A9"
    assert columns_of(scoped, "t")["c"].uri == wanted
