"""Which BigQuery object each table is. Pure."""

from dataclasses import dataclass

from provisa_dagster.catalogs.dataplex import names
from provisa_dagster.catalogs.google.bigquery_names import is_table_name
from provisa_dagster.catalogs.protocol import Body, Skipped
from provisa_dagster.snapshot.types import Table
from provisa_dagster.transport.failures import Refused

_STORED = ("bigquery", "replica")


@dataclass(frozen=True)
class Objects:
    engine_is_bigquery: bool
    engine_project: str | None

    def of(self, table: Table) -> Body | Skipped:
        """A `project` of None is the engine's, so that a plan needs no engine URL."""
        address = table.address
        if address is None or address.platform != "bigquery" or address.storage not in _STORED:
            why = "only a table of a BigQuery source or a replica on the BigQuery engine has one"
            return Skipped(table.name, f"left out, since it has no BigQuery object: {why}")
        if not is_table_name(address.name):
            return Skipped(table.name, f"left out: BigQuery allows no table named {address.name}")
        if address.database is None and not self.engine_is_bigquery:
            remedy = f"set `database` on the source {table.source} to its Google Cloud project"
            return Skipped(table.name, f"its project is not known; {remedy}", mendable=True)
        return {"project": address.database, "dataset": address.schema, "table": address.name}

    def project(self, stored: Body) -> str:
        if project := stored["project"] or self.engine_project:
            return str(project)
        raise Refused(
            "it is in the engine's project, which is not known; set `federation_engine_url` or "
            "$PROVISA_ENGINE_URL to bigquery://PROJECT"
        )

    def path(self, stored: Body) -> str:
        return names.table_path(self.project(stored), stored["dataset"], stored["table"])
