import pytest

from provisa_dagster.catalogs.protocol import Skipped
from provisa_dagster.transport.failures import Refused, Unavailable
from tests.publish.scripted import container, table


def tables(count):
    return [table(f"t{n}", needs=("s",)) for n in range(count)]


def test_the_withheld_goes_before_any_write_and_the_gone_after(catalog):
    catalog.publish([table("hidden"), table("gone"), table("kept")])
    report = catalog.publish([table("kept")], withheld=["table:hidden"])
    assert catalog.calls == [("withhold", ["hidden"]), ("write", ["kept"]), ("retire", ["gone"])]
    assert (report.retired, catalog.ledger.bindings().keys()) == (2, {"kept"})


def test_dependents_go_first_and_no_failure_holds_another_back(catalog):
    catalog.publish([container("s"), *tables(1)])
    catalog.raises["retire t0"] = Refused("in use")
    report = catalog.publish([], withheld=["table:t0", "domain:s"])
    assert catalog.order("withhold") == ["t0", "s"]
    assert [e.message for e in report.errors] == ["is withheld but still in the catalog: in use"]
    assert catalog.ledger.bindings().keys() == {"t0"}


@pytest.mark.parametrize(
    ("published", "vanished", "trips"), [(9, 9, False), (10, 3, False), (10, 4, True)]
)
def test_the_guard_trips_over_30_percent_from_ten_tables(catalog, published, vanished, trips):
    catalog.publish([container("s"), *tables(published)])
    report = catalog.publish([container("s"), *tables(published - vanished)])
    assert report.ok is not trips
    assert len(catalog.held) == 1 + (published if trips else published - vanished)


def test_the_guard_holds_until_consent_and_never_keeps_the_withheld(catalog):
    catalog.publish([container("s"), *tables(12)])
    for _ in range(2):
        report = catalog.publish([], withheld=["table:t0", "domain:s"])
        assert "11 of the 11 published tables" in report.errors[0].message
        assert "--allow-mass-retire" in report.errors[0].message
        assert "t0" not in catalog.held
        assert "s" in catalog.held, "retiring the container could take the guarded tables along"
    assert catalog.publish([], withheld=["domain:s"], allow_mass_retire=True).ok
    assert catalog.held == {}


def test_withholding_everything_is_not_a_mass_retirement(catalog):
    catalog.publish([container("s"), *tables(12)])
    assert catalog.publish([], withheld=[f"table:t{n}" for n in range(12)]).ok
    assert catalog.held == {}


def test_what_only_the_catalog_remembers_is_retired_too(catalog):
    catalog.held = {"hidden": table("hidden"), "gone": table("gone")}
    catalog.publish([], withheld=["table:hidden"])
    assert catalog.calls == [("withhold", ["hidden"]), ("retire", ["gone"])]


def test_a_failed_listing_is_an_error_and_not_an_empty_catalog(catalog):
    catalog.listing_raises = Unavailable("search is down")
    report = catalog.publish([table("t")])
    assert "search is down" in report.errors[0].message
    assert catalog.held.keys() == {"t"}


def test_a_container_stays_while_a_table_that_failed_to_move_is_in_it(catalog):
    catalog.publish([container("s"), *tables(1)])
    catalog.raises["t0"] = Refused("no")
    catalog.publish([container("new"), table("t0", 2, needs=("new",))])
    assert "s" in catalog.held


def test_a_skipped_item_can_be_spared_unless_it_is_withheld(catalog):
    catalog.publish([table("a"), table("b")])
    catalog.publish([Skipped("a", "no owner", keeps=("a", "b"))], withheld=["table:b"])
    assert catalog.held.keys() == {"a"}


def test_what_exposes_rows_is_retired_when_its_change_fails(catalog):
    catalog.publish([table("narrowed", exposes_rows=True), table("same", exposes_rows=True)])
    catalog.raises = {"narrowed": Refused("no"), "same": Refused("no")}
    catalog.publish([table("narrowed", 2, exposes_rows=True), table("same", exposes_rows=True)])
    assert catalog.held.keys() == {"same"}
