"""From a reported result to what the catalog holds."""

import pytest

from provisa_dagster.orgs.effective import load_org
from provisa_dagster.problems import BadInput
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.store.leases import Lease
from provisa_dagster.store.quality.results import forget_checks
from tests.quality.conftest import in_every_catalog
from tests.quality.site import T0, T1, Site, at, result
from tests.snapshot.models import MASK


@in_every_catalog
def test_a_failed_check_shows_as_failed_and_a_later_pass_updates_the_same_one(site):
    site.report(result(0, "fail"))
    assert site.push().delivered == 1
    (failed,) = site.assertions()
    assert (failed.table, failed.column, failed.name) == (T0, "city", "It is filled in")
    assert site.runs() == [(at(0), False)]

    site.report(result(1, "pass"))
    site.push()
    site.publish()
    assert [each.id for each in site.assertions()] == [failed.id]
    assert site.runs() == [(at(0), False), (at(1), True)]


@in_every_catalog
def test_results_sent_while_the_catalog_is_down_all_arrive_afterwards_once_each(site):
    site.fake.faults.down = True
    for hour in range(3):
        site.report(result(hour, "fail"), result(0, "fail"))
        report = site.try_push()
        assert (report.ok, report.delivered, report.waiting) == (False, 0, hour + 1)
    assert site.health("push").failing

    site.fake.heal()
    assert site.push().delivered == 3
    site.fake.forget_requests()
    assert site.push().delivered == 0
    assert not site.fake.requests
    assert site.runs() == [(at(hour), False) for hour in range(3)]
    assert not site.health("push").failing


@in_every_catalog
def test_a_result_whose_answer_was_lost_is_not_added_twice(site):
    site.report(result(0))
    site.push()
    site.report(*(result(hour) for hour in (1, 2, 3)))
    site.fake.faults.after_write, site.fake.faults.after_write_times = "drop", 2
    assert not site.try_push().ok
    site.try_push()
    site.fake.heal()
    site.push()
    assert site.runs() == [(at(hour), True) for hour in range(4)]


@in_every_catalog
def test_a_check_on_what_the_role_cannot_read_never_reaches_the_catalog(site):
    site.column("phone")["visible_to"] = ["auditor"]
    site.publish()
    site.fake.forget_requests()
    site.report(
        result(),
        result(check_id="second", name="Hidden by place", column="phone"),
        result(check_id="third", name="City matches the phone"),
    )
    report = site.push()
    site.publish()
    assert (report.delivered, report.withheld) == (1, 2)
    assert [each.name for each in site.assertions()] == ["It is filled in"]
    assert not any(text in site.fake.received_text() for text in ("phone", "Hidden by"))


@in_every_catalog
def test_only_the_verdict_its_time_its_metric_and_its_link_travel(site):
    link = "https://ci.example.com/runs/7"
    extra = {"observed_value": "Timbuktu", "samples": ["Timbuktu"]}
    site.report(
        result(metric_value=3, link=link, **extra),
        result(check_id="top", name="Top", kind="column_max", metric_value=918273, **extra),
    )
    site.push()
    metrics = {each.name: (each.runs[0].metric, each.runs[0].link) for each in site.assertions()}
    assert metrics == {"It is filled in": (3, link), "Top": (None, None)}
    assert not any(text in site.fake.received_text() for text in ("Timbuktu", "918273"))


def test_a_revoked_column_takes_its_checks_along_and_a_new_grant_brings_them_back(site):
    site.report(result(0, "fail"), result(1))
    site.push()
    granted, site.column("city")["visible_to"] = site.column("city")["visible_to"], ["auditor"]
    retiring = [step for step in site.plan()["targets"][0]["items"] if step["action"] == "retire"]
    assert "assertion" in {step["kind"] for step in retiring}
    site.publish()
    site.report(result(2))
    assert site.push().withheld == 3
    assert site.assertions() == []

    site.column("city")["visible_to"] = granted
    site.publish()
    site.push()
    assert site.runs() == [(at(0), False), (at(1), True), (at(2), True)]


def test_a_new_mask_takes_the_values_in_a_checks_name_out_of_the_catalog(site):
    name = "accepted_values_t0_city__Paris__Lyon"
    site.report(result(check_id=name, name=name, kind="accepted_values", metric_value=2))
    site.push()
    assert "Paris" in repr(site.assertions())
    site.column("city")["masks"] = [{"to": ["*"], "mask": MASK}]
    site.publish()
    site.push()
    assert [(each.name, each.runs[0].metric) for each in site.assertions()] == [
        ("accepted_values on city", None)
    ]
    assert "Paris" not in repr(site.assertions())


def test_a_result_on_a_withheld_column_does_not_ride_on_a_check_that_has_moved(site):
    site.column("phone")["visible_to"] = ["auditor"]
    site.publish()
    site.report(result(0, "fail", column="phone"), result(1, "fail", column="id"), result(2))
    site.push()
    assert site.runs() == [(at(2), True)]


def test_a_dataset_with_no_match_is_counted_and_its_results_wait_for_it(site):
    site.report(
        result(check_id="a", table="db.public.t2"),
        result(1, check_id="a", table="db.public.t2"),
        result(check_id="b", table=T1, column="cty"),
    )
    report = site.push()
    assert [each.asset for each in report.unmatched] == [f"{T1}.cty", "db.public.t2.city"]
    assert (site.health("push").unmatched, site.assertions()) == (2, [])

    site.model["tables"].append(site.model["tables"][0] | {"table": "t2"})
    assert "not been published" in site.push().unmatched[1].message
    site.publish()
    assert site.push().delivered == 2
    assert site.health("push").unmatched == 1


def test_one_refused_result_holds_no_other_back_and_is_given_up_once_overtaken(site):
    site.report(result(0, link="https://ci.example.com/cursed"), result(check_id="other", name="O"))
    site.fake.faults.refuse_writes = "cursed"
    report = site.try_push()
    assert (report.delivered, [each.asset for each in report.errors]) == (1, [f"{T0}.city"])
    assert not site.try_push().ok
    site.report(result(1))
    assert site.try_push().delivered == 1
    assert site.push().waiting == 0


def test_a_push_waits_for_the_targets_lease(site):
    site.report(result())
    site.settings["metadata_export"]["deadline_seconds"] = 0.5
    site.fake.forget_requests()
    with site.store() as store:
        lease = Lease(store, site.org_id, site.catalog["id"])
        assert lease.take()
        with lease.kept():
            assert "the wait for another publish" in site.try_push().errors[0].message
    assert not site.fake.requests


def test_a_forgotten_check_is_retired_and_so_is_each_once_the_target_stops_pushing(site):
    site.report(result(), result(check_id="kept", name="Kept"))
    site.push()
    with site.store() as store:
        assert forget_checks(store, site.org_id, ["filled", "unknown"]) == {"filled"}
    site.publish()
    assert [each.name for each in site.assertions()] == ["Kept"]
    site.target["push_quality"] = False
    site.publish()
    assert site.assertions() == []


def test_a_catalog_that_was_retired_and_filled_again_gets_its_results_again(site):
    site.report(result())
    site.push()
    site.retire()
    assert site.push().delivered == 0
    site.publish()
    site.push()
    assert site.runs() == [(at(0), True)]


def test_push_quality_is_refused_for_a_catalog_that_takes_no_results(tmp_path, fake):
    site = Site(tmp_path, fake)
    site.settings["catalogs"] = [
        {"id": site.catalog["id"], "provider": "files", "domains": ["*"], "path": "out"}
    ]
    with pytest.raises(BadInput, match=r"push_quality: a files catalog takes no quality results"):
        site.plan()


def test_a_long_lived_preview_follows_the_reported_checks(site):
    effective = load_org(site.org())
    (target,) = effective.select(None)
    with site.store() as store:
        snapshots = Snapshots(store)
        for count, name in enumerate(("first", "second"), 1):
            site.report(result(check_id=name))
            assert len(snapshots.of(effective.model, target).snapshot.assertions) == count
