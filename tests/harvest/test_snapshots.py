"""Snapshots, the drift between them, and the inventory."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest

from provisa_dagster.connectors.found import Flow, FoundTest, Unreadable
from provisa_dagster.harvest.drift import changes_between
from provisa_dagster.harvest.extracting import compared, save_snapshot
from provisa_dagster.harvest.findings import extract
from provisa_dagster.harvest.inventory import TableHistory
from provisa_dagster.problems import BadInput
from provisa_dagster.store.harvest.snapshots import Snapshots
from provisa_dagster.transport.failures import Halted, Refused
from provisa_dagster.transport.halt import halting_when
from tests.harvest.findings import found, keys, relation, table
from tests.store.conftest import postgres, store, store_url  # noqa: F401


@pytest.fixture
def snapshots(store):  # noqa: F811
    return Snapshots(store, "shop", "db")


def told(changes):
    return [
        " ".join(filter(None, (c.kind, str(c.table), c.column, c.before, c.after, "?" * c.guessed)))
        for c in changes
    ]


def drift(old, new):
    return told(changes_between(found(*old), found(*new)))


def test_an_identity_tells_a_rename_from_a_drop_and_an_add():
    old = table("s.a", "id:int:1", "mail:text:2", "fax:text:3", identity="7")
    new = table("s.b", "id:bigint:1", "email:citext:2", "note:text:4", identity="7")
    assert drift([old], [new]) == [
        "renamed s.b s.a s.b",
        "retyped s.b id int bigint",
        "renamed s.b email mail email",
        "retyped s.b email text citext",
        "added s.b note text",
        "removed s.b fax text",
    ]


def test_a_table_that_was_made_anew_is_not_paired_by_its_columns_numbers():
    old = table("s.a", "id:int:1", "mail:text:2", identity="7")
    new = table("s.a", "id:int:1", "born:date:2", identity="8")
    assert drift([old], [new]) == ["added s.a born date", "removed s.a mail text"]


def test_without_identities_a_rename_is_a_guess_and_only_when_there_is_one_candidate():
    assert drift([table("s.a", "id:int", "mail")], [table("s.a", "id:int", "email")]) == [
        "renamed s.a email mail email ?"
    ]
    assert drift([table("s.a", "id")], [table("s.b", "id")]) == ["renamed s.b s.a s.b ?"]
    assert drift([table("s.a", "id")], [table("s.b", "id"), table("s.c", "id")]) == [
        "removed s.a",
        "added s.b",
        "added s.c",
    ]


def test_a_snapshot_reads_back_whole_and_is_its_orgs_alone(snapshots):
    test = FoundTest("t", relation("d.s.a"), "id", "unique", "unique", "fail", datetime.now(UTC), 2)
    whole = found(
        table("d.s.a", "id:int:1 -- Ünï", keys=keys(id="d.s.b"), view_sql="SELECT 1", kind="view"),
        table("d.s.b", "id", keys=None),
        lineage=(Flow("s3://x", relation("d.s.a")), Flow(relation("d.s.b"), "report", "id", "id")),
        tests=(test,),
        source_type="duckdb",
    )
    save_snapshot(snapshots, whole, name="first")
    assert (snapshots.read().extraction, snapshots.read().head.name) == (whole, "first")
    assert Snapshots(snapshots.store, "rival", "db").read() is None


def test_any_two_are_compared_in_either_direction(snapshots):
    for type_ in ("int", "bigint", "numeric"):
        save_snapshot(snapshots, found(table("s.a", f"id:{type_}")))
    assert told(compared(snapshots, None, None).changes) == ["retyped s.a id bigint numeric"]
    assert told(compared(snapshots, 3, 1).changes) == ["retyped s.a id numeric int"]
    assert told(compared(snapshots, None, 1).changes) == ["added s.a"]
    with pytest.raises(BadInput, match="its latest is 3"):
        compared(snapshots, 2**70, None)


def test_what_could_not_be_read_is_kept_and_the_rest_follows_the_source(snapshots):
    flow = Flow(relation("hr.pay"), relation("s.a"))
    first = [table("hr.pay", "id"), table("s.a", "id", "x", keys=keys()), table("s.b", "id", "y")]
    save_snapshot(snapshots, found(*first, table("s.gone", "z"), lineage=(flow,)))
    unreadable = (Unreadable("no USAGE", schema="hr"), Unreadable("not built", None, "s", "b"))
    second = found(table("s.a", "id", keys=None), table("s.b", "id"), unreadable=unreadable)
    taken = save_snapshot(snapshots, second)
    assert told(taken.changes) == ["removed s.a x text", "removed s.gone"]
    assert taken.extraction.tables == (first[0], table("s.a", "id", keys=keys()), first[2])
    assert taken.extraction.lineage == (flow,)


def test_when_anything_may_be_hidden_what_was_found_is_still_updated(snapshots):
    save_snapshot(snapshots, found(table("s.a", "id:int"), table("s.b", "id")))
    hidden = found(table("s.a", "id:bigint"), unreadable=(Unreadable("no VIEW DEFINITION"),))
    assert told(save_snapshot(snapshots, hidden).changes) == ["retyped s.a id int bigint"]


def test_the_inventory_follows_a_column_through_renames_removal_and_return(snapshots):
    for name, *columns in (
        ("s.a", "id:int:1", "mail:text:2"),
        ("s.b", "id:int:1", "email:text:2"),
        ("s.b", "id:bigint:1"),
        ("s.b", "id:bigint:1", "email:citext:3"),
    ):
        save_snapshot(snapshots, found(table(name, *columns, identity="7")))
    save_snapshot(snapshots, found(table("s.c", "other", identity="8")))
    assert set(snapshots.histories()) == {relation("s.b"), relation("s.c")}
    history = TableHistory.model_validate(snapshots.histories()[relation("s.b")])

    def events(of):
        return [(event.snapshot, event.change) for event in of.events]

    assert events(history) == [(1, "added"), (2, "renamed"), (5, "removed")]
    assert {name: events(each) for name, each in history.columns.items()} == {
        "id": [(1, "added"), (3, "retyped"), (5, "removed")],
        "email": [(1, "added"), (2, "renamed"), (3, "removed"), (4, "added"), (5, "removed")],
    }
    assert (history.present, history.columns["email"].type) == (False, "citext")


@dataclass
class Source:
    holds: object

    def extract(self):
        return self.holds


def test_an_empty_or_cancelled_harvest_saves_nothing(snapshots):
    def take(extraction):
        return save_snapshot(snapshots, extract(Source(extraction)))

    take(found(table("s.a", "id")))
    with pytest.raises(Refused, match="hr: no USAGE"):
        take(found(unreadable=(Unreadable("no USAGE", schema="hr"),)))
    with pytest.raises(Halted), halting_when(lambda: "cancelled"):
        take(found(table("s.b", "x")))
    assert [head.number for head in snapshots.heads(9)] == [1]
    assert set(snapshots.histories()) == {relation("s.a")}


def test_extractions_at_once_are_each_saved_after_another(snapshots):
    versions = [found(table("s.a", f"id:varchar({size})")) for size in range(6)]
    with ThreadPoolExecutor(6) as pool:
        numbers = [
            taken.head.number for taken in pool.map(save_snapshot, [snapshots] * 6, versions)
        ]
    events = snapshots.histories()[relation("s.a")]["columns"]["id"]["events"]
    assert sorted(numbers) == [event["snapshot"] for event in events] == [1, 2, 3, 4, 5, 6]
    assert [event["before"] for event in events[1:]] == [event["after"] for event in events[:-1]]
