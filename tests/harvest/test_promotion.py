"""What a model publishes after promotions and approvals."""

from dataclasses import replace

import pytest

from provisa_dagster.connectors.found import Keys, Unreadable
from provisa_dagster.problems import BadInput
from provisa_dagster.snapshot.document import snapshot_document
from tests.harvest.findings import found, keys, table
from tests.harvest.models import Governed, entry

PEOPLE = table("public.people", "id:int", "name -- As given.", "ssn", keys=keys(), comment="All.")
ORDERS = table("public.orders", "id:int", "buyer:int", keys=keys(buyer="public.people"))
NAMES = table(
    "public.names",
    "loud",
    kind="view",
    view_sql=" SELECT upper(people.name) AS loud\n   FROM public.people;",
)
SHOP = found(PEOPLE, ORDERS, NAMES)
everywhere = pytest.mark.parametrize("governed", ["folder", "file", "database"], indirect=True)


@pytest.fixture
def governed(tmp_path, request):
    return Governed(tmp_path, getattr(request, "param", "folder"))


def all_that_is_published(governed):
    documents = [
        snapshot_document(governed.snapshot(role, every_table=True), ())
        for role in ("reader", "org_admin", "data_steward")
    ]
    return [document | {"revision": None} for document in documents]


def edges(governed):
    return {(e.source.table, e.source.column, e.target.column) for e in governed.snapshot().lineage}


@everywhere
def test_nothing_reaches_any_role_before_approval_and_all_of_it_after(governed):
    before = all_that_is_published(governed)
    namesake = table("public.leads", "id")
    done = governed.promote(found(*SHOP.tables, namesake))
    assert (len(done.tables), done.relationships) == (4, ["db.public.orders.buyer_fk"])
    assert all_that_is_published(governed) == before

    approval = governed.approve("people", "public.orders", "db.*.names", withhold=["people.ssn"])
    assert approval.declared == ["product all", "domain shop"]
    assert governed.published() == {
        "db.public.people": ["id", "name"],
        "db.public.orders": ["id", "buyer"],
        "db.public.names": ["loud"],
    }
    assert governed.published("org_admin") == {}
    assert ("db.public.people", "name", "loud") in edges(governed)
    (join,) = governed.model.relationships
    assert (join.target, join.cardinality) == ("db.public.people", "many-to-one")
    people = governed.model.tables["db.public.people"]
    assert (people.description, people.columns[0].primary_key) == ("All.", True)
    assert [column.scope for column in people.columns] == ["domain", "domain", "restricted"]


@pytest.mark.parametrize("views_later", [False, True])
def test_what_a_view_makes_from_a_withheld_column_is_withheld_too(governed, views_later):
    inner = "SELECT id, right(ssn, 4) AS tail FROM public.people"
    outer = "SELECT id, tail AS digits, tail AS allowed FROM public.tails"
    tails = table("public.tails", "id", "tail", kind="view", view_sql=inner)
    cards = table("public.cards", "id", "digits", "allowed", kind="view", view_sql=outer)
    governed.promote(found(PEOPLE, tails, cards))
    governed.edit(lambda data: entry(data, "cards")["columns"][2].update(visible_to=["reader"]))
    if views_later:
        governed.approve("people", withhold=["ssn"])
    approval = governed.approve(withhold=[] if views_later else ["ssn"])
    assert governed.published() == {
        "db.public.people": ["id", "name"],
        "db.public.tails": ["id"],
        "db.public.cards": ["id", "allowed"],
    }
    warned = {w.asset for w in approval.warnings if "made from db.public.people.ssn" in w.message}
    assert warned == {"db.public.tails.tail", "db.public.cards.digits"}


def test_approving_a_view_that_cannot_be_traced_warns_where_something_is_withheld(governed):
    opaque = table("public.opaque", "x", kind="view", view_sql="SELECT x FROM elsewhere")
    governed.promote(found(PEOPLE, NAMES, opaque))
    warnings = governed.approve(withhold=["ssn"]).warnings
    assert [each.asset for each in warnings if "traced" in each.message] == ["db.public.opaque"]


@everywhere
def test_a_new_column_waits_and_its_approval_opens_nothing_that_was_held_back(governed):
    governed.promote(SHOP)
    governed.approve(roles=["*"], withhold=["ssn"])
    before = all_that_is_published(governed)
    wider = found(replace(PEOPLE, columns=(*PEOPLE.columns, *table("x.x", "pay").columns)))
    assert governed.promote(wider, "people").columns == ["db.public.people.pay"]
    assert all_that_is_published(governed) == before
    assert governed.approve(domain="sales", product="base").columns == ["db.public.people.pay"]
    assert governed.published()["db.public.people"] == ["id", "name", "pay"]
    assert governed.model.tables["db.public.people"].product == "all"
    assert "score" not in str(governed.snapshot())


@everywhere
def test_promoting_again_keeps_edits_and_deletions_and_refreshes_the_rest(governed):
    governed.promote(SHOP)
    governed.approve()

    def edit(data):
        people = entry(data, "people")
        people |= {"description": "Ours.", "alias": "persons"}
        people["columns"][0]["data_type"] = "serial"
        del people["columns"][1]["description"], people["columns"][2]
        data["relationships"] = []

    governed.edit(edit)
    moved = found(
        table(
            "public.people", "id:int8", "name:citext -- New.", "ssn", keys=Keys(), comment="New."
        ),
        replace(ORDERS, comment="Sold."),
        replace(NAMES, view_sql="SELECT id AS loud FROM public.people"),
    )
    for _ in range(2):
        done = governed.promote(moved)
        people = governed.model.tables["db.public.people"]
        assert (people.description, people.alias, people.draft) == ("Ours.", "persons", False)
        assert [(c.data_type, c.description, c.primary_key) for c in people.columns] == [
            ("serial", None, False),
            ("citext", None, False),
        ]
        assert governed.model.tables["db.public.orders"].description == "Sold."
        assert governed.model.relationships == ()
        assert ("db.public.people", "id", "loud") in edges(governed)
    assert done.updated == done.columns == done.tables == []


def test_promoting_the_same_again_writes_nothing(governed):
    governed.promote(SHOP)
    before = governed.files()
    governed.promote(SHOP)
    governed.promote(SHOP, "people")
    governed.promote(found(table("public.more", "id")), dry_run=True)
    assert governed.files() == before


def test_a_table_written_by_hand_only_gains_waiting_columns(governed):
    before = all_that_is_published(governed)
    leads = found(table("public.leads", "id:int -- Theirs.", "score", "mail", comment="Theirs."))
    for _ in range(2):
        governed.promote(leads, source="crm")
        assert all_that_is_published(governed) == before
    assert governed.approve().columns == ["crm.public.leads.mail"]
    text = governed.file.read_text()
    assert all(each in text for each in ("# Ours.", "# the first", "]}  # upper case on purpose"))
    assert not governed.promote(found(table("public.x", "id")), source="crm", prune=True).gone


@everywhere
def test_what_left_the_source_stays_until_pruned_and_what_is_unread_stays_then_too(governed):
    pay = table("hr.pay", "id")
    governed.promote(found(*SHOP.tables, pay))
    governed.approve()
    before = governed.published()
    smaller = found(
        replace(PEOPLE, columns=PEOPLE.columns[:2]),
        replace(ORDERS, keys=keys()),
        unreadable=(Unreadable("no USAGE", schema="hr"),),
    )
    gone = ["db.public.people.ssn", "db.public.orders.buyer_fk", "db.public.names"]
    for prune in (False, False, True):
        assert governed.published() == before
        assert governed.promote(smaller, prune=prune).gone == gone
    assert governed.published() == {
        "db.public.people": ["id", "name"],
        "db.public.orders": ["id", "buyer"],
        "db.hr.pay": ["id"],
    }
    assert governed.model.relationships == ()


def test_unread_keys_and_a_partly_read_table_change_nothing(governed):
    governed.promote(SHOP)
    before = governed.files()
    partly = found(
        table("public.people", "id:"),
        replace(ORDERS, keys=None),
        NAMES,
        unreadable=(Unreadable("not built", None, "public", "people"),),
    )
    done = governed.promote(partly, prune=True)
    assert (done.gone, done.updated) == ([], [])
    governed.promote(SHOP)
    assert governed.files() == before


def test_a_relationship_comes_with_whichever_end_is_promoted_last(governed):
    assert governed.promote(SHOP, "orders").relationships == []
    assert governed.promote(SHOP, "people").relationships == ["db.public.orders.buyer_fk"]


def test_text_from_a_database_never_reads_the_environment(governed, monkeypatch):
    monkeypatch.setenv("PASSWORD", "hunter2")
    sly = table("public.t", "id", "${PASSWORD}", comment="Is ${env:PASSWORD} $${secret:x}")
    done = governed.promote(found(sly, table("public.${PASSWORD}", "id")))
    assert [each.asset for each in done.warnings] == [
        "db.public.t.${PASSWORD}",
        "db.public.${PASSWORD}",
    ]
    with pytest.raises(BadInput, match="plain text"):
        governed.approve(product="${PASSWORD}")
    governed.approve()
    assert governed.published() == {"db.public.t": ["id"]}
    assert "hunter2" not in str(governed.snapshot())


@everywhere
def test_awkward_names_and_comments_come_through_as_they_are(governed):
    names = ["no", "007", "null", "Mixed Case", "a,b", "#", " padded ", "1e5", "名"]
    comment = "Two: lines\n\n  - and 'more' # here\u2028too"
    odd = table("On.yes", *names, comment=comment)
    governed.promote(found(odd, table("other.yes", "id"), table("other.no_columns")))
    governed.approve()
    assert governed.published() == {"db.On.yes": names, "db.other.yes": ["id"]}
    assert governed.model.tables["db.On.yes"].description == comment
    assert governed.promote(found(odd), "On.*").updated == []


def test_a_view_reads_its_own_source_when_another_has_the_same_tables(governed):
    for source in ("db", "db-2"):
        governed.promote(SHOP, source=source)
    governed.approve()
    lineage = governed.snapshot().lineage
    assert {(e.source.table, e.target.table) for e in lineage if e.target.column == "loud"} == {
        ("db.public.people", "db.public.names"),
        ("db-2.public.people", "db-2.public.names"),
    }


def test_each_catalog_of_a_workspace_is_a_source_and_views_reach_across_them(governed):
    sql = "SELECT `the name` AS loud FROM `raw-1`.s.people"
    view = table("gold.s.names", "loud", kind="view", view_sql=sql)
    governed.promote(found(table("raw-1.s.people", "the name"), view), type_="databricks")
    governed.approve()
    assert ("db_raw-1.s.people", "the name", "loud") in edges(governed)
    assert governed.model.sources["db_gold"].type == "databricks"


@pytest.mark.parametrize(
    ("decision", "message"),
    [
        ({"roles": ["raeder"]}, "Did you mean 'reader'"),
        ({"roles": []}, "at least one role"),
        ({"withhold": ["people.sssn"]}, "Did you mean 'people.ssn'"),
        ({"product": None}, "product: is required"),
        ({"product": "base"}, "is in the domain 'sales'"),
    ],
)
def test_a_faulty_approval_changes_nothing(governed, decision, message):
    governed.promote(SHOP)
    before = governed.files()
    with pytest.raises(BadInput, match=message):
        governed.approve(**decision)
    assert governed.files() == before


def test_approval_leaves_grants_written_meanwhile_and_a_table_taken_out_of_service(governed):
    governed.promote(SHOP)
    governed.approve("orders")

    def edit(data):
        entry(data, "orders")["draft"] = True
        entry(data, "people")["columns"][2]["visible_to"] = ["org_admin"]

    governed.edit(edit)
    approval = governed.approve(roles=["reader", "clerk"])
    assert governed.published() == {"db.public.people": ["id", "name"], "db.public.names": ["loud"]}
    assert governed.published("org_admin") == {"db.public.people": ["ssn"]}
    assert [each.asset for each in approval.warnings] == ["role clerk"]


def test_a_shard_keeps_its_comments_its_line_ends_and_its_mark(governed):
    governed.promote(SHOP)
    text = governed.shard.read_text().replace("- name: ssn\n", "# Ask legal.\n  - name: ssn # é\n")
    governed.shard.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    governed.approve()
    content = governed.shard.read_bytes()
    assert content.startswith(b"\xef\xbb\xbf# Written by")
    assert "# Ask legal.\r\n  - name: ssn # é\r\n".encode() in content
    assert content.count(b"\n") == content.count(b"\r\n")
    assert len(governed.published()) == 3


def test_a_file_whose_anchors_would_spread_an_edit_is_left_alone(governed):
    governed.promote(SHOP)
    text = governed.shard.read_text().replace("visible_to: []", "visible_to: *none")
    governed.shard.write_text(text.replace("*none", "&none []", 1))
    before = governed.files()
    with pytest.raises(BadInput, match="anchors"):
        governed.approve("people")
    assert governed.files() == before


def test_sql_that_was_moved_to_a_file_stays_there(governed):
    governed.promote(SHOP)
    (governed.folder / "names.sql").write_text("SELECT ssn AS loud FROM people")

    def edit(data):
        entry(data, "names")["view_sql_file"] = "names.sql"
        del entry(data, "names")["view_sql"]

    governed.edit(edit)
    governed.promote(SHOP)
    governed.approve()
    assert ("db.public.people", "ssn", "loud") in edges(governed)
    assert "SELECT" not in governed.shard.read_text()
