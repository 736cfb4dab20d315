"""What is asked of the information schemas and system tables. Pure.

All but the first name a schema, since a result over 25 MiB fails. None reads a statement's text.
"""

from dataclasses import dataclass
from datetime import date

from provisa_dagster.catalogs.unity_catalog.sql import literal, quoted

MOST_LINKS = 20_000


def tables(catalog: str) -> str:
    return f"""
        SELECT table_schema, table_name, table_type, comment
        FROM {quoted(catalog)}.information_schema.tables
        WHERE table_schema <> 'information_schema'
        ORDER BY table_schema, table_name"""


@dataclass(frozen=True, slots=True)
class Schema:
    catalog: str
    name: str

    def __str__(self) -> str:
        return f"{self.catalog}.{self.name}"

    def columns(self) -> str:
        return f"""
            SELECT table_name, column_name, full_data_type, is_nullable, comment
            FROM {self._about}.columns WHERE table_schema = {literal(self.name)}
            ORDER BY table_name, ordinal_position"""

    def views(self) -> str:
        return f"""
            SELECT table_name, view_definition
            FROM {self._about}.views WHERE table_schema = {literal(self.name)}"""

    def keys(self) -> str:
        """A foreign key's parent may be in another catalog."""
        same = "USING (constraint_catalog, constraint_schema, constraint_name)"
        return f"""
            SELECT c.table_name, c.constraint_name, c.constraint_type, k.column_name,
                p.table_catalog, p.table_schema, p.table_name, p.column_name
            FROM {self._about}.table_constraints c
            JOIN {self._about}.key_column_usage k {same}
            LEFT JOIN {self._about}.referential_constraints r {same}
            LEFT JOIN system.information_schema.key_column_usage p
                ON p.constraint_catalog = r.unique_constraint_catalog
                AND p.constraint_schema = r.unique_constraint_schema
                AND p.constraint_name = r.unique_constraint_name
                AND p.ordinal_position = k.position_in_unique_constraint
            WHERE c.table_schema = {literal(self.name)}
            ORDER BY c.table_name, c.constraint_name, k.ordinal_position"""

    def lineage(self, level: str, since: date) -> str:
        """Of `table` or `column` level, most recently used first; one more than is kept."""
        ends = ["source_table_full_name", "target_table_full_name"]
        if level == "column":
            ends += ["source_column_name", "target_column_name"]
        return f"""
            SELECT {", ".join(ends)} FROM system.access.{level}_lineage
            WHERE {self._is("target")} AND event_time >= '{since}'
                AND {" AND ".join(f"{end} IS NOT NULL" for end in ends)}
            GROUP BY {", ".join(ends)} ORDER BY max(event_time) DESC LIMIT {MOST_LINKS + 1}"""

    def usage(self, since: date) -> str:
        return f"""
            SELECT l.source_table_name, count(DISTINCT h.statement_id)
            FROM system.access.table_lineage l
            JOIN system.query.history h ON h.statement_id = l.statement_id
            WHERE {self._is("l.source")} AND l.event_time >= '{since}'
                AND h.start_time >= '{since}' AND h.execution_status = 'FINISHED'
            GROUP BY l.source_table_name"""

    @property
    def _about(self) -> str:
        return quoted(self.catalog, "information_schema")

    def _is(self, end: str) -> str:
        catalog, name = literal(self.catalog), literal(self.name)
        return f"{end}_table_catalog = {catalog} AND {end}_table_schema = {name}"
