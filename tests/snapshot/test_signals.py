from tests.snapshot.models import MASK, column, printed, role, row_rule, table, tagged

T = "provisa://default/sales/tables/t"


def signals(scoped):
    return {s.rule_id: (s.restricted_roles, s.exempt_roles) for s in scoped.snapshot.signals}


def test_each_masking_entry_is_a_signal_and_exempt_means_served_in_clear(build):
    masks = [
        {"to": ["boss", "clerk"]},
        {"to": ["reader"], "mask": {"type": "regex", "pattern": "secret", "replace": "secret"}},
        {"to": ["*"], "mask": MASK},
    ]
    scoped = build(table("t", column("c", ["reader", "boss", "clerk"], masks=masks)))
    assert signals(scoped) == {
        f"mask:{T}#field:c:1:regex": (("reader",), ("boss",)),
        f"mask:{T}#field:c:2:constant": (("org_admin",), ("boss",)),
        f"visibility:{T}#field:c": (("org_admin",), ("boss",)),
    }
    assert "secret" not in printed(scoped)


def test_a_built_in_role_counts_once_the_model_names_it(build):
    most = column("c", ["reader", "boss", "clerk", "org_admin"])
    assert signals(build(table("t", most))) == {}
    named = build(table("t", most, column("d", ["developer"])))
    assert signals(named) == {
        f"visibility:{T}#field:c": (("developer",), ("boss", "org_admin", "reader"))
    }


def test_row_rules_restrict_the_roles_that_inherit_them(build):
    scoped = build(
        table("t", "id"),
        roles=[role("reader", "*"), role("boss", "*"), role("temp", parent_role_id="reader")],
        tags=[{"id": "audited", "applies_to": ["table"]}],
        tag_assignments=[tagged("audited", "t")],
        rls_rules=[row_rule(table_id="t"), row_rule("boss", tag_id="audited")],
    )
    assert signals(scoped) == {
        f"rls:{T}:reader": (("reader", "temp"), ("org_admin",)),
        "rls:provisa://default/tags/audited:boss": (("boss",), ("org_admin",)),
    }
    assert "1 = 2" not in printed(scoped)


def test_a_rule_id_does_not_name_a_domain_out_of_reach(build):
    tills, rules = table("t", "id", domain="retail"), [row_rule("clerk", domain_id="sales")]
    assert list(signals(build(tills, rls_rules=rules))) == ["rls:provisa://default/sales:clerk"]
    as_clerk = build(tills, rls_rules=rules, role="clerk")
    assert list(signals(as_clerk)) == ["rls:provisa://default/retail/tables/t:clerk"]
    assert "sales" not in printed(as_clerk)
