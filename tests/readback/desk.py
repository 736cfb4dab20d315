"""The shop, published to OpenMetadata as a wide role and to Marquez as a narrow one."""

import json
from contextlib import ExitStack, closing

from provisa_dagster.orgs.org import Org
from provisa_dagster.publish.run import publish
from provisa_dagster.store.audit import read_audit
from provisa_dagster.store.store import Store
from tests.conformance.shop import CUSTOMERS, Shop
from tests.publishing import succeeded
from tests.servers.harness import ROLE, harness_of
from tests.servers.view import Place

SECRET = "canary_salary"
"""The column of the customers that only the wide role is served."""


class Desk(ExitStack):
    """`wide` and `narrow` are those catalogs as their users see them. Edit `model`, then `save`."""

    org = "acme"

    def __init__(self, folder, cli=None):
        super().__init__()
        self.file = folder / "shop.json"
        self.model = Shop()
        self.model.update(
            default_org_id=self.org, catalogs=[], metadata_export={"enabled": True, "targets": []}
        )
        self.fakes = {}
        self._cli = cli
        self.wide = self.add("wide", "openmetadata", "steward")
        self.narrow = self.add("narrow", "openlineage", ROLE)
        self.store = self.enter_context(Store.open())
        self.publish()

    def add(self, name, provider, role=ROLE):
        harness = harness_of(provider)
        settings = self.fakes.setdefault(name, self.enter_context(harness.fake())).settings()
        self.model["catalogs"].append(settings["catalogs"][0] | {"id": name, "retries": 0})
        self.model["metadata_export"]["targets"].append({"catalog": name, "role": role})
        return self.enter_context(closing(harness.view(Place(settings, self.org))))

    def save(self):
        self.file.write_text(json.dumps(self.model))
        return Org(str(self.file))

    def publish(self):
        return succeeded(publish(self.save(), self.store))

    def run(self, command, *arguments, status=0):
        result = self._cli(command, self.save().model, *arguments)
        assert result.status == status, result
        return result

    def pull(self, *arguments, table=CUSTOMERS, status=0):
        return self.run("pull", "--catalog", "wide", "--table", table, *arguments, status=status)

    def changes(self, table=CUSTOMERS):
        """By what the catalog says."""
        (comparison,) = json.loads(self.pull("--json", table=table).out)["catalogs"]
        return {change["said"]: change for change in comparison["changes"]}

    def accepted(self):
        listed = json.loads(self.run("pull", "--accepted", "--json").out)["accepted"]
        return [each["value"]["text"] for each in listed]

    def audit(self):
        return read_audit(self.store, self.org, 100, None)[::-1]


def held(view, table=CUSTOMERS, column=None):
    (found,) = (each for each in view.tables() if each.name == table)
    return next(each for each in found.columns if each.name == column) if column else found
