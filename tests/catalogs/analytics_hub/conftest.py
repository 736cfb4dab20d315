from contextlib import closing

import pytest

from tests.conformance.trial import Trial
from tests.servers.analytics_hub import HARNESS
from tests.servers.analytics_hub.grammar import parse_query
from tests.servers.analytics_hub.view import path_of


class Project(Trial):
    """The shop, published to a fake project."""

    @property
    def target(self):
        return self.settings["metadata_export"]["targets"][0]

    def listings(self):
        """By product."""
        return {name.partition("_")[2]: each for name, each in self.view.listings().items()}

    def landed_path(self, table):
        return path_of(*self.view.landed_at(self.model, self.model.table(table)))

    def landed(self, table):
        return self.view.send("GET", self.landed_path(table))

    def authorized(self):
        """The products whose views may read the engine's export dataset."""
        entries = self.fake.state.datasets[f"org_{self.org_id}_export"]["access"]
        names = (each["dataset"]["dataset"]["datasetId"] for each in entries if "dataset" in each)
        return sorted(name.partition("_")[2] for name in names)

    def readable(self, table):
        """The columns of a replica that a subscriber can select."""
        views = [self.fake.state.tables[f"{self.org_id}_{each}"] for each in self.authorized()]
        queries = [parse_query(view["view"]["query"]) for each in views for view in each.values()]
        return {c for columns, at in queries if at and at[2].endswith(table) for c in columns}

    def writes_of_a_publish(self):
        self.fake.forget_requests()
        self.publish()
        return [f"{each.method} {each.path}" for each in self.fake.writes]


@pytest.fixture
def project(tmp_path):
    with HARNESS.fake() as fake:
        trial = Project(tmp_path, HARNESS, fake.settings(), fake)
        with closing(trial.view):
            yield trial
