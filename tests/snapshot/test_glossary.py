from provisa_dagster.snapshot.types import ColumnName, TermRelation
from tests.snapshot.models import hidden, printed, table


def term(name, *related, defined=True, domains=("sales",)):
    return {
        "name": name,
        "domains": domains,
        "definition": f"What {name} means." if defined else None,
        "edges": [{"to": other, "rel_type": "RELATED_TO"} for other in related],
    }


def terms(scoped):
    return {each.name: each for each in scoped.snapshot.terms}


def test_roles_and_assignments(build):
    found = terms(
        build(
            table("orders", "id", "net_amt"),
            glossary_terms=[term("order"), term("net amount"), term("trade", "order")],
        )
    )
    assert {name: (t.role, t.tables, t.columns) for name, t in found.items()} == {
        "order": ("class", ("db.s.orders",), ()),
        "net amount": ("property", (), (ColumnName("db.s.orders", "net_amt"),)),
        "trade": ("concept", (), ()),
    }
    assert found["trade"].relations == (TermRelation("RELATED_TO", "order"),)


def test_grounding_passes_through_an_undefined_term_which_is_not_itself_published(build):
    glossary = [term("far", "link"), term("link", "margin", defined=False), term("adrift")]
    scoped = build(table("t", "margin"), glossary_terms=glossary)
    assert {name: t.relations for name, t in terms(scoped).items()} == {"far": ()}
    assert scoped.withheld == {}


def test_a_term_of_withheld_columns_is_withheld_even_when_linked_to_a_published_one(build):
    glossary = [term("margin", "bonus"), term("bonus"), term("reward", "bonus")]
    scoped = build(table("t", "margin", hidden("bonus")), glossary_terms=glossary)
    assert list(terms(scoped)) == ["margin"]
    assert "bonus" not in printed(scoped)
    assert {"term:bonus", "term:reward"} <= scoped.withheld.keys()


def test_a_term_reaches_every_catalog_but_its_assignments_and_domains_do_not(build):
    scoped = build(
        table("t", "id"),
        table("staff", "grade", domain="people"),
        glossary_terms=[term("grade", domains=["people", "sales"])],
        serving=["sales"],
    )
    grade = terms(scoped)["grade"]
    assert (grade.role, grade.columns, grade.domains) == ("property", (), ("sales",))
    assert "people" not in printed(scoped)
