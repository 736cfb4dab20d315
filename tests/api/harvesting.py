"""A source that needs no server: dbt artifacts in the org's own folder."""

import json

from provisa_dagster.orgs.confinement import Confinement

CONNECTIONS = "/admin/harvest/connections"
PROJECT = {"kind": "dbt", "path": "target"}


def build(org="shop", **models):
    """Each keyword is a model, with the type of each of its columns."""
    nodes, built = {}, {}
    for name, columns in models.items():
        place = {"schema": "marts", "name": name}
        nodes[f"model.p.{name}"] = place | {
            "resource_type": "model",
            "alias": name,
            "description": f"The <b>{name}</b>.",
            "config": {"materialized": "table"},
        }
        built[f"model.p.{name}"] = {
            "metadata": place | {"type": "BASE TABLE"},
            "columns": {
                column: {"name": column, "type": type_, "index": index}
                for index, (column, type_) in enumerate(columns.items())
            },
        }
    folder = Confinement(org).folder / "target"
    folder.mkdir(parents=True, exist_ok=True)
    for file, held, version in (("manifest", nodes, 12), ("catalog", built, 1)):
        about = {"dbt_schema_version": f"https://schemas.getdbt.com/dbt/{file}/v{version}.json"}
        about["generated_at"] = "2026-01-01T00:00:00Z"
        document = {"metadata": about, "nodes": held, "sources": {}}
        (folder / f"{file}.json").write_text(json.dumps(document))


def harvested(api, name="marts"):
    """A connection with a snapshot."""
    build(people={"id": "int", "mail": "text", "ssn": "text"}, orders={"id": "int"})
    api.call("PUT", f"{CONNECTIONS}/{name}", PROJECT)
    api.call("POST", f"{CONNECTIONS}/{name}/snapshots", status=201)
    return f"{CONNECTIONS}/{name}"
