import pytest

from provisa_dagster.problems import BadInput
from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.snapshot.explain import explain
from tests.snapshot.models import TODAY, column, hidden, masked, table, tagged, view


@pytest.fixture
def model(load):
    return load(
        table("ord", "id", masked("card"), hidden("pay"), "etl", column("a.b"), alias="orders"),
        table("drafted", "id", draft=True),
        table("loose", "id", product=False),
        table("closed", hidden("id")),
        table("twin", "id"),
        table("twin", "id", schema="hr", domain="people"),
        view("broken", "SELECT id FROM nowhere", "id"),
        tag_assignments=[tagged("technical", "ord", "etl")],
    )


def ask(model, name, role="reader"):
    return explain(model, role, ["sales"], name, today=TODAY)


@pytest.mark.parametrize("name", ["orders", "ord", "s.ord", "db.s.ord"])
def test_a_table_goes_by_any_of_its_names(model, name):
    assert ask(model, name).asset == "db.s.ord"
    assert ask(model, f"{name}.a.b").asset == "db.s.ord.a.b"
    assert [signal.signal for signal in ask(model, f"{name}.CARD").signals] == ["masked"]


@pytest.mark.parametrize(
    ("name", "role", "words"),
    [
        ("drafted.id", "reader", "remove `draft: true`"),
        ("loose.id", "reader", "give it a `product_id`"),
        ("closed", "reader", "add the role to a column's `visible_to`"),
        ("hr.twin", "reader", "the catalog's `domains`"),
        ("orders", "clerk", "the role's `domain_access`"),
        ("orders.pay", "reader", "add the role to its `visible_to`"),
        ("orders.etl", "reader", "tagged technical"),
    ],
)
def test_what_is_withheld_comes_with_a_remedy(model, name, role, words):
    found = ask(model, name, role)
    assert (found.published, found.signals) == (False, ())
    assert words in " ".join(found.reasons)


def test_it_gives_the_causes_that_a_lineage_warning_leaves_out(model):
    assert "'nowhere'" in ask(model, "broken").reasons[-1]


@pytest.mark.parametrize("role", ["reader", "boss", "clerk"])
def test_it_agrees_with_the_builder(model, role):
    snapshot = build_snapshot(model, role, ["sales"], today=TODAY).snapshot

    def assets(tables):
        return {t.name for t in tables} | {f"{t.name}.{c.name}" for t in tables for c in t.columns}

    answers = [ask(model, name, role) for name in assets(model.tables.values())]
    assert {each.asset for each in answers if each.published} == assets(snapshot.tables)
    assert all(each.reasons for each in answers)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("twin", "db.hr.twin, db.s.twin"),
        ("ordrs.id", "Did you mean 'orders'"),
        ("orders.crad", "Did you mean 'card'"),
        ("", "no table or column"),
    ],
)
def test_an_unknown_or_ambiguous_name_lists_candidates(model, name, message):
    with pytest.raises(BadInput, match=message):
        ask(model, name)
