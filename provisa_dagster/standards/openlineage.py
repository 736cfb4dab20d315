"""OpenLineage 2-0-2: a table as a dataset, a view's definition as a run, and their events."""

import json
import uuid
from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from provisa_dagster.snapshot.types import Snapshot, Table
from provisa_dagster.standards.openlineage_facets import (
    PRODUCER,
    Json,
    Naming,
    facets,
    mark,
    table_facets,
)

Step = Literal["START", "COMPLETE", "FAIL"]

_EVENT_SCHEMAS = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/"
_RUN_IDS = uuid.uuid5(uuid.NAMESPACE_URL, PRODUCER)
# Merely naming a dataset rewrites its description, so an input has to carry it.
_INPUT_FACETS = ("dataSource", "documentation")


def dataset(snapshot: Snapshot, table: Table, naming: Naming) -> Json:
    return naming.dataset(table.name) | {"facets": table_facets(snapshot, table, naming)}


def job(view: str, naming: Naming) -> Json:
    return naming.dataset(f"provisa.view.{view}")


def upstream_of(snapshot: Snapshot, view: Table) -> list[str]:
    edges = snapshot.edges_by_view.get(view.name, ())
    return sorted({edge.source.table for edge in edges} - {view.name})


def view_run(snapshot: Snapshot, view: Table, naming: Naming, datasets: Mapping[str, Json]) -> Json:
    """The run that stands for a view's definition. `datasets` is by table name."""
    output = datasets[view.name]
    inputs = [datasets[name] for name in upstream_of(snapshot, view)]
    ours = mark(snapshot.org, view.name)
    kind = {"processingType": "BATCH", "integration": "PROVISA", "jobType": "VIEW"}
    return {
        "run": {"runId": _run_id(output, inputs), "facets": ours},
        "job": job(view.name, naming) | {"facets": ours | facets(jobType=kind)},
        "inputs": [
            {"namespace": each["namespace"], "name": each["name"]}
            | {"facets": {key: each["facets"][key] for key in _INPUT_FACETS}}
            for each in inputs
        ],
        "outputs": [output],
    }


def dropped(described: Json) -> Json:
    drop = facets(lifecycleStateChange={"lifecycleStateChange": "DROP"})
    return described | {"facets": described["facets"] | drop}


def dataset_event(described: Json, at: datetime) -> Json:
    return _event("DatasetEvent", at) | {"dataset": described}


def run_event(run: Json, step: Step, at: datetime) -> Json:
    return _event("RunEvent", at) | {"eventType": step} | run


def _event(kind: str, at: datetime) -> Json:
    return {"eventTime": at.isoformat(), "producer": PRODUCER, "schemaURL": _EVENT_SCHEMAS + kind}


def _run_id(output: Json, inputs: list[Json]) -> str:
    """One run per definition: it changes with the view's columns, lineage and upstream types."""
    lineage = output["facets"]["columnLineage"]["fields"]
    read = {(each["name"], each["field"]) for to in lineage.values() for each in to["inputFields"]}
    types = [
        field["type"]
        for each in inputs
        for field in each["facets"]["schema"]["fields"]
        if (each["name"], field["name"]) in read
    ]
    columns = output["facets"]["schema"]["fields"]
    definition = [output["namespace"], output["name"], columns, lineage, types]
    return str(uuid.uuid5(_RUN_IDS, json.dumps(definition, sort_keys=True)))
