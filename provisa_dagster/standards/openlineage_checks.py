"""OpenLineage 2-0-2: a quality check as a job, and each of its results as a run."""

import json
import uuid
from hashlib import sha256

from provisa_dagster.snapshot.types import Assertion
from provisa_dagster.standards.facts import stated
from provisa_dagster.standards.openlineage_facets import (
    ENTRY_SOURCE,
    PRODUCER,
    Json,
    Naming,
    facets,
)

VERDICTS = "dataQualityAssertions"
_RUN_IDS = uuid.uuid5(uuid.NAMESPACE_URL, f"{PRODUCER}:results")
_JOB_TEXT = "https://openlineage.io/spec/facets/1-1-0/DocumentationJobFacet.json"


def identity(check_id: str, table: str, column: str | None) -> str:
    return sha256(json.dumps([check_id, table, column]).encode()).hexdigest()[:12]


def identity_of(assertion: Assertion) -> str:
    return identity(assertion.check_id, assertion.table, assertion.column)


def job(org: str, assertion: Assertion, naming: Naming) -> Json:
    name = f"provisa.check.{assertion.table}.{assertion.check_id}.{identity_of(assertion)}"
    about = stated(check=assertion.check_id, column=assertion.column)
    described = facets(
        provisa_mark={"org": org, "table": assertion.table, **about},
        jobType={"processingType": "BATCH", "integration": "PROVISA", "jobType": "TEST"},
        documentation={"description": assertion.name},
    )
    described["documentation"]["_schemaURL"] = f"{_JOB_TEXT}#/$defs/DocumentationJobFacet"
    return naming.dataset(name) | {"facets": described}


def run_id(checking: Json, epoch_millis: int) -> str:
    """One run for each time that the job ran, however often it is sent."""
    return str(uuid.uuid5(_RUN_IDS, f"{checking['namespace']}\0{checking['name']}\0{epoch_millis}"))


def verdict(assertion: Assertion, status: str, epoch_millis: int, naming: Naming) -> Json:
    """An entry of the `VERDICTS` facet. Its `actual` and `expected` are data, and never set."""
    return stated(
        assertion=assertion.kind,
        success=status == "pass",
        column=assertion.column and naming.spell(assertion.column),
        name=assertion.name,
        severity={"warn": "warn", "fail": "error"}.get(status),
        params={"source": ENTRY_SOURCE, "id": identity_of(assertion), "at": epoch_millis},
    )


def our_params(entry: Json) -> Json:
    """The `id` and `at` of a verdict of ours; empty for another producer's."""
    params = entry.get("params")
    return params if isinstance(params, dict) and params.get("source") == ENTRY_SOURCE else {}
