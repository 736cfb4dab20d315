from provisa_dagster.catalogs.protocol import BatchLimit, Item, Limits, Outcome
from provisa_dagster.transport.failures import Refused, Unauthorized, Unavailable
from tests.publish.scripted import container, table


def causes(report):
    return {error.asset: error.message for error in report.errors}


def test_an_item_is_written_after_what_it_needs_and_follows(catalog):
    items = [table("t", needs=("s",), after=("tag", "absent")), container("tag"), container("s")]
    assert catalog.publish(items).published == {"table": 1, "schema": 2}
    assert catalog.order("write")[-1] == "t"
    assert catalog.ledger.bindings()["t"].remote_id == "id-t"


def test_a_failure_blocks_what_needs_it_but_not_what_follows_it(catalog):
    catalog.raises["s"] = Refused("bad name")
    report = catalog.publish([container("s"), table("a", needs=("s",)), table("b", after=("s",))])
    assert causes(report) == {
        "s": "bad name",
        "a": "blocked: it needs schema s, which was not published",
    }
    assert catalog.held.keys() == {"b"}


def test_a_cycle_is_broken_where_it_only_orders(catalog):
    assert catalog.publish([table("a", needs=("b",)), table("b", after=("a",))]).ok
    assert catalog.order("write") == ["b", "a"]


def test_what_changed_goes_first_and_the_rest_is_still_sent(catalog):
    items = [container("s"), *(table(f"t{n}", needs=("s",)) for n in range(6))]
    catalog.publish(items)
    report = catalog.publish([*items[:-1], table("t5", 2, needs=("s",))])
    assert catalog.order("write")[:2] == ["s", "t5"]
    assert (report.changed, len(catalog.order("write"))) == (1, 7)


def test_batches_keep_to_one_kind_and_to_their_count_and_bytes(catalog):
    catalog.limits = Limits(BatchLimit(items=3, bytes=100))
    large = Item("large", "table", {"text": "x" * 200}, "large")
    catalog.publish([container("s"), large, *(table(f"t{n}") for n in range(4))])
    assert sorted(keys for _, keys in catalog.calls) == [
        ["large"],
        ["s"],
        ["t0", "t1", "t2"],
        ["t3"],
    ]


def test_a_refused_batch_is_split_until_the_culprit_is_alone(catalog):
    catalog.limits = Limits(BatchLimit(items=16))
    catalog.raises["t11"] = Refused("odd column")
    report = catalog.publish([table(f"t{n}") for n in range(16)])
    assert causes(report) == {"t11": "odd column"}
    assert (len(catalog.held), len(catalog.calls)) == (15, 9)


def test_an_unavailable_batch_is_not_split(catalog):
    catalog.limits = Limits(BatchLimit(items=4))
    catalog.raises["t0"] = Unavailable("busy")
    report = catalog.publish([table(f"t{n}") for n in range(4)])
    assert (len(report.errors), len(catalog.calls)) == (4, 1)


def test_batches_that_share_a_lock_never_overlap(catalog):
    assert catalog.publish([table(f"t{n}", locks=(f"db{n % 2}",)) for n in range(20)]).ok
    assert (catalog.busiest_lock, len(catalog.held)) == (1, 20)


def test_a_refused_credential_stops_the_target(catalog):
    catalog.raises["s"] = Unauthorized("HTTP 401")
    report = catalog.publish([container("s"), table("t", after=("s",))])
    assert causes(report) == {"main": "the catalog refused the credential (HTTP 401)"}
    assert catalog.order("write") == ["s"]


def test_a_catalog_that_went_down_is_not_tried_item_by_item(catalog):
    items = [table(f"t{n}") for n in range(200)]
    catalog.raises, catalog.down = {item.key: Unavailable("no answer") for item in items}, True
    assert causes(catalog.publish(items))["main"] == "it is down"
    assert len(catalog.calls) < 30


def test_a_fault_in_a_provider_costs_only_its_batch(catalog):
    catalog.raises["a"] = KeyError("guid")
    report = catalog.publish([table("a"), table("b")])
    assert "unexpected KeyError" in causes(report)["a"]
    assert catalog.held.keys() == {"b"}


def test_a_failed_write_keeps_its_key_unless_the_asset_is_not_ours(catalog):
    catalog.raises["unsure"] = Unavailable("timed out")
    catalog.answers["theirs"] = Outcome.not_ours("theirs")
    catalog.publish([table("unsure"), table("theirs")])
    assert {key: each.body for key, each in catalog.ledger.bindings().items()} == {"unsure": None}


def test_a_failed_narrowing_says_what_the_catalog_still_shows(catalog):
    catalog.publish([table("t", columns=["salary"])])
    catalog.raises["t"] = Refused("locked")
    report = catalog.publish([table("t", 2)], withheld=["column:t.salary"])
    assert causes(report) == {"t": "locked; the catalog may still show the withheld t.salary"}


def test_a_huge_body_is_remembered_by_its_digest(catalog):
    def huge(ending):
        return [Item("all", "snapshot", {"text": "x" * 17_000_000 + ending}, "all")]

    assert [catalog.publish(huge(ending)).changed for ending in "aab"] == [1, 0, 1]
    assert len(str(catalog.ledger.bindings()["all"].body)) < 100
