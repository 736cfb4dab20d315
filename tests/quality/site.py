"""An org that pushes to one catalog, and results to report to it."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

from provisa_dagster.orgs.effective import OrgLoader, load_org
from provisa_dagster.quality.intake import store_results
from provisa_dagster.quality.push import push
from provisa_dagster.quality.reported import ReportedResult
from provisa_dagster.store.quality.health import standings
from tests.publishing import Publisher
from tests.servers.harness import harness_of
from tests.servers.view import Place
from tests.serving.tenant import small_model

START = datetime(2025, 3, 1, 6, tzinfo=UTC)
T0, T1 = "db.public.t0", "db.public.t1"


def at(hour):
    return START + timedelta(hours=hour)


def result(hour=0, status="pass", **changes):
    """As JSON. By default, of one check on the column `city` of `T0`."""
    check = {"check_id": "filled", "name": "It is filled in", "kind": "not_null"}
    where = {"table": T0, "column": "city"}
    return check | where | {"status": status, "at": at(hour).isoformat()} | changes


def assertions_in(settings, org):
    provider = settings["catalogs"][0]["provider"]
    with closing(harness_of(provider).view(Place(settings, org))) as view:
        return view.assertions()


class Site(Publisher):
    def __init__(self, folder, fake):
        super().__init__(folder, small_model(2), fake.settings())
        self.fake = fake
        self.catalog = self.settings["catalogs"][0]
        self.target = self.settings["metadata_export"]["targets"][0]
        self.catalog["retries"] = 0
        self.target["push_quality"] = True

    def column(self, name):
        return next(each for each in self.model["tables"][0]["columns"] if each["name"] == name)

    def report(self, *results):
        with self.store() as store:
            reported = [ReportedResult(**each) for each in results]
            return store_results(store, load_org(self.org()), reported)

    def try_push(self):
        with self.store() as store:
            (report,) = push(OrgLoader(self.org()), store)
        return report

    def push(self):
        report = self.try_push()
        assert report.ok, report.errors
        return report

    def health(self, activity):
        with self.store() as store:
            return standings(store, self.org_id)[self.catalog["id"], activity]

    def assertions(self):
        return assertions_in(self.settings, self.org_id)

    def runs(self):
        (assertion,) = self.assertions()
        return [(each.at, each.passed) for each in assertion.runs]
