from datetime import date

import pytest

from provisa_dagster.snapshot.types import Check, Part, Person, Signal, Tag
from provisa_dagster.standards.odcs import contract_document
from provisa_dagster.standards.odps import product_document
from tests.standards.snapshots import AWKWARD, column, snapshot, table

ORDERS = "db.public.orders"
CONTACTS = {
    "help@example.com": "mailto:help@example.com",
    "mailto:a+b@example.com": "mailto:a+b@example.com",
    "größe@example.com": "mailto:gr%C3%B6%C3%9Fe@example.com",
    "https://example.com/größe?q=[1]&p=5%#top": "https://example.com/gr%C3%B6%C3%9Fe?q=%5B1%5D&p=5%25#top",
    "slack://channel?id=C1": "slack://channel?id=C1",
    "#data-help": None,
    "ask at the front desk": None,
    "https://example.com/a or call us": None,
    "https://example.com:port": None,
}


def odps(**product):
    made = snapshot(table(), product=product)
    return product_document(made, made.products[0])


def odcs(member, **fields):
    made = snapshot(member, **fields)
    return contract_document(made, made.products[0], member)


def properties(document):
    return {each["property"]: each["value"] for each in document["customProperties"]}


def test_a_product_carries_its_prose_team_and_service_level():
    lead, desk = Person("lead", "lead@example.com"), Person("desk")
    document = odps(
        purpose="Why", limitations="Not", usage="How", sla="By six", version="1.10",
        owner_role="leads", team_role="agents", owners=(lead,), team=(lead, desk),
        custom_properties={"since": date(2024, 1, 31), "tier": 0},
    )  # fmt: skip
    assert document["description"] == {"purpose": "Why", "limitations": "Not", "usage": "How"}
    assert (document["version"], document["domain"]) == ("1.10", "retail")
    assert document["team"]["members"] == [
        {"username": "lead@example.com", "role": "owner"},
        {"username": "desk", "role": "member"},
    ]
    assert properties(document) == {
        "sla": "By six",
        "ownerRole": "leads",
        "teamRole": "agents",
        "since": "2024-01-31",
        "tier": 0,
    }


@pytest.mark.parametrize(
    ("product", "status"),
    [({}, "draft"), ({"publish": True}, "active"), ({"status": "retired"}, "retired")],
)
def test_version_and_status_have_defaults_in_both_documents(product, status):
    for document in odps(**product), odcs(table(), product=product):
        assert (document["version"], document["status"]) == ("unversioned", status)


@pytest.mark.parametrize(("contact", "url"), CONTACTS.items())
def test_a_support_contact_is_a_link_or_else_kept_as_written(contact, url):
    document = odps(support_contact=contact, support="Weekdays")
    if url:
        assert [(each["url"], each["description"]) for each in document["support"]] == [
            (url, "Weekdays")
        ]
    else:
        assert "support" not in document
        assert properties(document) == {"support": "Weekdays", "supportContact": contact}


@pytest.mark.parametrize("seconds", [0, 900])
def test_freshness_is_a_latency_promise(seconds):
    promised = odcs(table(freshness_seconds=seconds))["slaProperties"]
    assert promised == [{"property": "latency", "value": seconds, "unit": "s"}]
    assert "slaProperties" not in odcs(table())


def test_columns_keep_their_own_type_beside_the_logical_one():
    columns = [
        column("a", "numeric(9,2)", primary_key=True, description="First"),
        column("b", "geography"),
        column("c", None, primary_key=True),
        column("d", "jsonb[]", parts=(Part("city", "string"),)),
    ]
    city = {"name": "city", "physicalType": "string", "logicalType": "string"}
    assert odcs(table(columns=columns))["schema"][0]["properties"] == [
        {"name": "a", "description": "First", "physicalType": "numeric(9,2)",
         "logicalType": "number", "primaryKey": True, "primaryKeyPosition": 1},
        {"name": "b", "physicalType": "geography"},
        {"name": "c", "primaryKey": True, "primaryKeyPosition": 2},
        {"name": "d", "physicalType": "jsonb[]", "logicalType": "array",
         "items": {"logicalType": "object", "properties": [city]}},
    ]  # fmt: skip


def test_each_column_is_tagged_once_with_what_governs_it():
    signals = [
        Signal(ORDERS, kind, f"rule-{number}", ("a",), (), ORDERS, on)
        for number, (kind, on) in enumerate(
            [("masked", "email"), ("masked", "email"), ("rls_restricted", None)]
        )
    ]
    member = table(columns=[column(), column("email", tags=(Tag("entity", "customer"),))])
    (element,) = odcs(member, signals=signals)["schema"]
    assert element["tags"] == ["rls_restricted"]
    assert [each["tags"] for each in element["properties"]] == [
        ["rls_restricted"],
        ["masked", "rls_restricted", "entity:customer"],
    ]


CHECKS = (
    Check("1", ORDERS, None, "soda", "row_count", "warn", {"threshold": {"must_be": 3}}),
    Check("3", ORDERS, None, "great_expectations", "expect_rows", "fail", {"value": 3}),
    Check("2", ORDERS, "id", "soda", "failed_rows", "fail"),
)


def test_a_check_is_as_its_checker_wrote_it_or_only_its_type():
    (element,) = odcs(table(), checks=CHECKS)["schema"]
    assert element["quality"] == [
        {"name": "row_count", "severity": "warn", "type": "custom", "engine": "soda",
         "implementation": {"row_count": {"threshold": {"must_be": 3}}}},
        {"name": "expect_rows", "severity": "fail", "type": "custom",
         "engine": "great_expectations",
         "implementation": {"type": "expect_rows", "kwargs": {"value": 3}}},
    ]  # fmt: skip
    (withheld,) = element["properties"][0]["quality"]
    assert (withheld["name"], withheld["type"]) == ("failed_rows", "text")
    assert "implementation" not in withheld


def test_awkward_names_give_valid_documents(assert_valid):
    for name in AWKWARD:
        member = table(name, [column(name, name, description=name)], product=name, alias=name)
        texts = dict.fromkeys(["version", "status", "sla", "support_contact", "purpose"], name)
        assert_valid(snapshot(member, product={**texts, "custom_properties": {name: name}}))


def test_every_shape_gives_valid_documents(assert_valid):
    nested = (Part("a", "object", parts=(Part("b", "date[]"),)),)
    types = ["char(2)", "char(0)", "time", "uuid", "array", "char(3)[][]", "map<a,b>", "point[]"]
    columns = [column(), *(column(text, text) for text in types)]
    columns += [column(f"parts {text}", text, parts=nested) for text in (None, "text", "json[]")]
    assert_valid(snapshot(table(columns=columns, freshness_seconds=0), checks=CHECKS))
    for contact in CONTACTS:
        product = {"support_contact": contact, "owner_role": "nobody-holds-it"}
        assert_valid(snapshot(table(), product=product))
