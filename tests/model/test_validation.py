import pytest

from provisa_dagster.problems import spell_key
from tests.model.shop import ORDERS, column, load, problems, role, shop, table

TWINS = [table("orders"), table("orders", schema="old", domain_id="finance")]
COLUMN = "tables[0].columns[0]"


def with_column(**keys):
    return {"tables": [table("orders", {**column("c"), **keys})]}


def with_table(**keys):
    return {"tables": [table("orders", **keys)]}


def with_rule(**keys):
    return {"rls_rules": [{"role_id": "clerk", "filter": "true", **keys}]}


def with_tag(tag_id, **keys):
    target = {"object_type": "column", "table_ref": ORDERS, "column_name": "id"}
    return {"tag_assignments": [{"tag_id": tag_id, **target, **keys}]}


def with_join(**keys):
    ends = {"source_table_id": "orders", "target_table_id": "orders"}
    columns = {"source_column": "id", "target_column": "id"}
    return {"relationships": [{"id": "r", **ends, **columns, "cardinality": "one-to-one", **keys}]}


def with_edge(to):
    return {"glossary_terms": [{"name": "Sale", "domains": ["*"], "edges": [{"to": to}]}]}


@pytest.mark.parametrize(
    ("sections", "key", "says"),
    [
        (with_column(visible_to=None), f"{COLUMN}.visible_to", "required"),
        ({"tables": [table("orders", {"name": "c"})]}, f"{COLUMN}.visible_to", "required"),
        (with_column(visible_to="clerk"), f"{COLUMN}.visible_to", "a list"),
        (with_column(visible_to=[None]), f"{COLUMN}.visible_to[0]", "text"),
        (with_column(visible_to=[{"a": 1}]), f"{COLUMN}.visible_to[0]", "text"),
        (with_column(visible_to=["${env:NONE:-}"]), f"{COLUMN}.visible_to[0]", "Unknown role"),
        (with_column(visible_to=["clerk+senoir"]), f"{COLUMN}.visible_to[0]", "'senior'?"),
        (with_column(scope="restrict"), f"{COLUMN}.scope", "'restricted'?"),
        (with_column(scope=None), f"{COLUMN}.scope", "blank"),
        (with_column(scpoe="restricted"), f"{COLUMN}.scpoe", "'scope'?"),
        (with_column(mask={"type": "regex"}), f"{COLUMN}.mask", "'masks'?"),
        (with_column(masks=[{"to": ["x"]}]), f"{COLUMN}.masks[0].to[0]", "Unknown role"),
        (with_column(masks=[{"to": ["*"], "type": "regex"}]), f"{COLUMN}.masks[0].type", "clear"),
        (with_column(masks=[{"to": [], "mask": {}}]), f"{COLUMN}.masks[0].mask.type", "required"),
        (with_column(mask_pattern="x"), f"{COLUMN}.mask_type", "required"),
        (
            with_column(object_fields=[{"name": "a", "visible_to": None}]),
            f"{COLUMN}.object_fields[0].visible_to",
            "required",
        ),
        (with_column(description="${secret:key}"), f"{COLUMN}.description", "published"),
        (with_column(description="${env:NONE}"), f"{COLUMN}.description", "NONE is not set"),
        (with_column(description="a\0"), f"{COLUMN}.description", "NUL"),
        (with_table(drafts=True), "tables[0].drafts", "'draft'?"),
        (with_table(draft="maybe"), "tables[0].draft", "true or false"),
        (with_table(draft=None), "tables[0].draft", "blank"),
        (with_table(cache_ttl=-2), "tables[0].cache_ttl", "-1 or more"),
        (with_table(source_id="crm"), "tables[0].source_id", "Unknown source"),
        (with_table(domain_id="sale", product_id="trade"), "tables[0].domain_id", "'sales'?"),
        (with_table(product_id="trad"), "tables[0].product_id", "'trade'?"),
        (with_table(product_id="trade", domain_id="finance"), "tables[0].product_id", "own domain"),
        (with_table(dq_contract="a: 1"), "tables[0].dq_contract", "Only a source"),
        (
            {"tables": [table("t", column("c", native_filter_type="x"), product_id="trade")]},
            "tables[0].product_id",
            "parameter",
        ),
        ({"tables": [table("t", column("c"), column("c"))]}, "tables[0].columns[1].name", "Dupl"),
        (
            {"tables": [table("b.c", schema="a"), table("c", schema="a.b")]},
            "tables[1].table",
            "Duplicate table 'erp.a.b.c'",
        ),
        ({"tables": [table("a"), table("b", alias="a")]}, "tables[1].alias", "Duplicate name"),
        ({"tables": None}, "tables", "required"),
        ({"rls_rule": []}, "rls_rule", "'rls_rules'?"),
        (with_rule(table_id="order"), "rls_rules[0].table_id", "'orders'?"),
        ({**with_rule(table_id="orders"), "tables": TWINS}, "rls_rules[0].table_id", "ambiguous"),
        (with_rule(), "rls_rules[0]", "exactly one"),
        (with_rule(tag_id="gdpr"), "rls_rules[0].tag_id", "Unknown tag"),
        (with_rule(domain_id="hr"), "rls_rules[0].domain_id", "Unknown domain"),
        (with_tag("technicall"), "tag_assignments[0].tag_id", "'technical'?"),
        (with_tag("technical", column_name="idd"), "tag_assignments[0].column_name", "'id'?"),
        (with_tag("technical", table_ref="a.b.c"), "tag_assignments[0].table_ref", "Unknown"),
        (with_tag("technical", table_ref=None, table_id=4), "tag_assignments[0].table_id", "ids"),
        (with_tag("technical", object_type="table"), "tag_assignments[0].object_type", "only"),
        (with_tag("entity"), "tag_assignments[0].tag_id", "needs a parameter"),
        (with_tag("deprecated"), "tag_assignments[0].reason", "required"),
        (with_join(cardinality="many-to-many"), "relationships[0].cardinality", "one of"),
        (with_join(source_column="id, total"), "relationships[0].target_column", "1 against 2"),
        (with_edge("nothing"), "glossary_terms[0].edges[0].to", "Unknown term"),
        ({"roles": [role("org_admin")]}, "roles[0].id", "built in"),
        (
            {"roles": [role("a", parent_role_id="b"), role("b", parent_role_id="a")]},
            "roles[0].parent_role_id",
            "a -> b -> a",
        ),
        (
            {"domains": [*shop()["domains"], {"id": "x", "parent_domain_id": "x"}]},
            "domains[3].parent_domain_id",
            "x -> x",
        ),
        ({"members": [{"id": "m", "expires": "01/02/2030"}]}, "members[0].expires", "a date"),
    ],
)
def test_one_fault_is_one_problem(sections, key, says):
    [problem] = problems(**sections)
    assert spell_key(problem.key) == key
    assert says in problem.message
    assert problem.place.line


@pytest.mark.parametrize(
    ("sections", "says"),
    [
        (with_join(target_table_id="later"), "relationship is left out"),
        (with_tag("pii", column_name="later"), "'pii' is left out"),
        (with_table(visible_to=["clerk"]), "protects nothing"),
        (with_column(tags=["technical"]), "protects nothing"),
        (with_table(descripton="x"), "'description'?"),
        ({"rls_rules": None}, "blank"),
    ],
)
def test_what_is_skipped_is_warned_about(sections, says):
    model = load(**sections)
    [warning] = model.warnings
    assert says in warning.message
    assert "model.yaml:" in warning.message
    assert model.relationships == model.assignments == ()


def test_an_edge_may_name_a_derived_term():
    assert load(**with_edge("Order Total")).terms[0].edges[0].to == "order total"


def test_every_problem_is_reported_at_once_in_file_order():
    first = table("a", {"name": "c"}, column("d", ["nobody"]), domain_id="hr", drafts=True)
    found = problems(tables=[first, table("b", drafts=True)], **with_rule(table_id="a"))
    assert [spell_key(problem.key) for problem in found] == [
        "tables[0].domain_id",
        f"{COLUMN}.visible_to",
        "tables[0].columns[1].visible_to[0]",
        "tables[0].drafts",
        "tables[1].drafts",
    ]
