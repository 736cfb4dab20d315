import json

import dagster as dg
import pytest

from provisa_dagster.assets.catalogs import PUBLISH_OP, catalog_key
from provisa_dagster.assets.graph import PUBLISH_JOB, publishing_definitions
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.outline import outline_of
from provisa_dagster.resources.catalogs import OrgDirectory
from tests.conformance.shop import CUSTOMERS, STORES, Shop
from tests.servers.harness import ROLE, settings_for
from tests.servers.openlineage.fake import FakeMarquez


class Orgs:
    def __init__(self, folder, marquez):
        self.folder = folder
        self.models = {
            "north": Shop() | settings_for("files", path="out"),
            "south": Shop() | marquez.settings(),
        }
        south = self.models["south"]
        south["catalogs"].append(
            {"id": "Git-Docs v.2", "provider": "files", "path": "out", "domains": ["*"]}
        )
        south["metadata_export"]["targets"].append({"catalog": "Git-Docs v.2", "role": ROLE})
        self.save()
        loaders = {org: OrgLoader(Org(str(folder / f"{org}.json"), org)) for org in self.models}
        outlines = [outline_of(org, loader) for org, loader in loaders.items()]
        self.definitions = publishing_definitions(outlines, OrgDirectory(loaders.__getitem__))

    def save(self):
        for org, model in self.models.items():
            (self.folder / f"{org}.json").write_text(json.dumps(model))

    def run(self, org, **options):
        job = self.definitions.resolve_job_def(PUBLISH_JOB)
        return job.execute_in_process(partition_key=org, raise_on_error=False, **options)


@pytest.fixture
def marquez():
    with FakeMarquez() as fake:
        yield fake


@pytest.fixture
def orgs(tmp_path, marquez):
    return Orgs(tmp_path, marquez)


def materialized(result):
    events = (event.materialization for event in result.get_asset_materialization_events())
    return {event.asset_key.path[-1]: event.metadata for event in events}


def failure(result):
    (event,) = result.get_step_failure_events()
    return event.step_failure_data.user_failure_data


def test_the_asset_keys_and_partitions_are_as_documented(orgs):
    graph = orgs.definitions.resolve_asset_graph()
    assert {key.to_user_string() for key in graph.get_all_asset_keys()} == {
        "governed_snapshot",
        "catalog/files",
        "catalog/openlineage",
        "catalog/Git-Docs v.2",
    }
    node = graph.get(catalog_key("files"))
    assert node.parent_keys == {dg.AssetKey("governed_snapshot")}
    assert list(node.partitions_def.get_partition_keys()) == ["north", "south"]


def test_picking_an_org_publishes_that_org_alone(orgs, marquez):
    orgs.models["north"]["tables"][0]["draft"] = True
    orgs.save()
    result = orgs.run("north")
    assets = materialized(result)
    assert result.success
    assert [path.name for path in (orgs.folder / "out").iterdir()] == ["north"]
    assert not marquez.requests
    assert assets["openlineage"]["skipped"].value == "not a target of this org"
    (counts,) = assets["governed_snapshot"]["targets"].records
    assert (counts.data["tables"], counts.data["withheld"]) == (3, "1 table withheld (draft: 1)")


def test_a_partial_publish_fails_after_every_target_with_a_table_of_reasons(orgs, marquez):
    marquez.faults.refuse_writes = "Our branches."
    result = orgs.run("south")
    assert not result.success
    assert "openlineage" not in materialized(result)
    assert materialized(result)["Git-Docs v.2"]["published"].value > 0
    (row,) = failure(result).metadata["errors"].records
    assert (row.data["catalog"], row.data["asset"]) == ("openlineage", STORES)
    assert "refused by a rule" in row.data["reason"]
    assert marquez.secret not in repr(result.all_events)


def test_a_catalog_alone_is_published_from_the_model_as_it_is_now(orgs):
    orgs.run("north")
    orgs.models["north"]["tables"][0]["columns"][3]["visible_to"] = ["steward"]
    orgs.save()
    assert orgs.run("north", asset_selection=[catalog_key("files")]).success
    text = (orgs.folder / "out" / "north" / "snapshot.json").read_text()
    assert CUSTOMERS in text and "birth_year" not in text


def test_a_broken_model_fails_its_run_with_the_cause(orgs):
    (orgs.folder / "north.json").write_text("{")
    assert "north.json" in failure(orgs.run("north")).description
    assert not (orgs.folder / "out").exists()


def test_a_dry_run_sends_and_materializes_nothing(orgs, marquez):
    result = orgs.run("south", run_config={"ops": {PUBLISH_OP: {"config": {"dry_run": True}}}})
    assert result.success
    assert "openlineage" not in materialized(result)
    assert not marquez.requests and not (orgs.folder / "out").exists()
