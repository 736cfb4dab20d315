from contextlib import closing

import pytest

from tests.conformance.trial import Trial
from tests.servers.unity_catalog import HARNESS


class Workspace(Trial):
    """The shop, published to a fake workspace with `delta_share`."""

    @property
    def target(self):
        return self.settings["metadata_export"]["targets"][0]

    def held(self, product, name):
        """A view as the fake stores it, or None."""
        return self.fake.state.find(("main", f"{self.org_id}_{product}", name))

    def landed(self, table):
        name = self.view.landed_name(self.model, self.model.table(table))
        return self.fake.state.table(tuple(name.split(".")))

    def shared(self):
        """The names of the views in any share."""
        return sorted(path[2] for each in self.fake.state.shares.values() for path in each.objects)

    def readable(self, source):
        """The columns of a replica that some view gives."""
        views = (view for _, view in self.fake.state.tables() if view.source)
        return {c for view in views if view.source[2].endswith(source) for c in view.columns}

    def ddl_of_a_publish(self, **options):
        self.fake.forget_requests()
        self.publish(**options)
        return self.fake.ddl


@pytest.fixture
def unity(tmp_path):
    with HARNESS.fake() as fake:
        workspace = Workspace(tmp_path, HARNESS, fake.settings(), fake)
        with closing(workspace.view):
            yield workspace
