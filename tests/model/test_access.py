import pytest

from provisa_dagster.model.access import Access, Verdict
from tests.model.shop import ORDERS, column, load, table


@pytest.mark.parametrize(
    ("role", "domain", "written", "verdict"),
    [
        ("clerk", "sales", column("c", ["clerk"]), Verdict.NAMED),
        ("senior", "sales", column("c", ["clerk"]), Verdict.NAMED),
        ("clerk", "sales", column("c", ["senior"]), Verdict.NOT_NAMED),
        ("senior", "sales", column("c", ["clerk + senior"]), Verdict.NAMED),
        ("senior", "sales", column("c", ["clerk+auditor"]), Verdict.NOT_NAMED),
        ("org_admin", "sales", column("c", ["clerk"]), Verdict.NOT_NAMED),
        ("clerk", "web-shop", column("c", []), Verdict.OPEN),
        ("clerk", "sales", column("c", [], scope="restricted"), Verdict.RESTRICTED),
        ("clerk", "sales", column("c", ["clerk"], scope="restricted"), Verdict.NAMED),
        ("analyst", "ops", column("c", []), Verdict.OPS),
        ("auditor", "sales", column("c"), Verdict.OUT_OF_REACH),
        ("platform_admin", "sales", column("c"), Verdict.OUT_OF_REACH),
        ("nobody", "sales", column("c"), Verdict.OUT_OF_REACH),
        ("auditor", "sales", column("c", scope="public"), Verdict.PUBLIC),
        ("auditor", "sales", column("c", ["clerk"], scope="public"), Verdict.NOT_NAMED),
        ("auditor", "ops", column("c", scope="public"), Verdict.OUT_OF_REACH),
        (
            "auditor",
            "sales",
            column("c", scope="public", native_filter_type="path_param"),
            Verdict.OUT_OF_REACH,
        ),
    ],
)
def test_the_rule_that_decides(role, domain, written, verdict):
    model = load(tables=[table("orders", written, domain_id=domain)])
    orders = model.tables[ORDERS]
    assert Access(model).verdict(role, orders, orders.columns[0]) is verdict


def test_a_draft_and_a_table_of_parameters_are_not_served():
    parameter = column("_nf_id", native_filter_type="path_param")
    model = load(tables=[table("a", draft=True), table("b", parameter), table("c")])
    served = [Access(model).serves_table("clerk", each) for each in model.tables.values()]
    assert served == [False, False, True]


def test_parts_inherit_and_narrow():
    secret = {"name": "tax", "visible_to": ["senior"], "fields": [{"name": "number"}]}
    parts = [{"name": "home", "fields": [{"name": "city"}, secret]}]
    model = load(tables=[table("orders", column("c", object_fields=parts))])
    declared = model.tables[ORDERS].columns[0].parts
    [home] = Access(model).served_parts("clerk", declared)
    assert [part.name for part in home.parts] == ["city"]
    assert Access(model).served_parts("senior", declared) == declared


def test_the_first_mask_entry_held_decides():
    masks = [{"to": ["senior"]}, {"to": ["clerk"], "mask": {"type": "regex"}}]
    model = load(tables=[table("orders", column("c", masks=masks))])
    access, masked = Access(model), model.tables[ORDERS].columns[0]
    roles = ("senior", "clerk", "auditor")
    assert [access.deciding_mask(role, masked) for role in roles] == [0, 1, None]
    assert [access.is_masked(role, masked) for role in roles] == [False, True, False]


def test_row_rules_replace_add_and_inherit():
    rules = [
        {"role_id": "clerk", "domain_id": "web-shop"},
        {"role_id": "clerk", "table_id": "orders"},
        {"role_id": "clerk", "domain_id": "sales"},
        {"role_id": "clerk", "tag_id": "audited"},
        {"role_id": "senior", "domain_id": "web-shop"},
        {"role_id": "auditor", "domain_id": "finance"},
        {"role_id": "auditor", "tag_id": "pii"},
        {"role_id": "auditor", "action_name": "refund"},
    ]
    on_orders = {"table_ref": ORDERS, "column_name": "id"}
    model = load(
        tables=[table("orders", domain_id="web-shop")],
        rls_rules=[{**rule, "filter": "id > 0"} for rule in rules],
        tags=[{"id": "audited"}],
        tag_assignments=[
            {"tag_id": "audited", "object_type": "table", **on_orders},
            {"tag_id": "pii", "object_type": "column", **on_orders},
        ],
    )
    access, orders = Access(model), model.tables[ORDERS]

    def filters(role):
        return [(rule.role, rule.target) for rule in access.rules_for(role, orders)]

    shared = [("clerk", "sales"), ("clerk", "audited")]
    assert filters("clerk") == [("clerk", ORDERS), *shared]
    assert filters("senior") == [("senior", "web-shop"), *shared]
    assert access.is_unfiltered("auditor", orders)
    assert len(access.rules_covering(orders)) == 4


def test_domain_trees():
    access = Access(load())
    assert access.subtree("sales") == {"sales", "web-shop"}
    assert (access.steward("web-shop"), access.steward("finance")) == ("clerk", None)
