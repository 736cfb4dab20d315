"""The columns that catalogs call sensitive. A column's absence here clears it of nothing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, select

from provisa_dagster.store.readback.schema import classifications
from provisa_dagster.store.store import Store, insert_into, now

REASON = "catalog_tag"
Labelled = Mapping[str, Mapping[str, Sequence[str]]]
"""By table and then by column, the tags and terms that make it sensitive."""


@dataclass(frozen=True, slots=True)
class Verdict:
    catalog: str
    table: str
    column: str
    labels: list[str]
    seen_at: float


def read_verdicts(store: Store, org: str) -> list[Verdict]:
    c = classifications.c
    statement = select(c.catalog, c.table_name, c.column_name, c.labels, c.seen_at)
    statement = statement.where(c.org == org).order_by(c.table_name, c.column_name, c.catalog)
    return store.run(lambda connection: [Verdict(*row) for row in connection.execute(statement)])


def sensitive_columns(store: Store, org: str) -> dict[str, set[str]]:
    """By table, whichever catalog says so."""
    columns: dict[str, set[str]] = {}
    for each in read_verdicts(store, org):
        columns.setdefault(each.table, set()).add(each.column)
    return columns


def replace_verdicts(store: Store, org: str, catalog: str, tables: Labelled) -> None:
    """Only for the tables given, so that one which could not be read keeps what it had."""
    whose = {"org": org, "catalog": catalog}
    removal = delete(classifications).filter_by(**whose, table_name=bindparam("name"))

    def write(connection: Connection) -> None:
        connection.execute(removal, [{"name": name} for name in sorted(tables)])
        stamp = {**whose, "seen_at": now(connection)}
        rows = [
            stamp | {"table_name": table, "column_name": column, "labels": list(labels)}
            for table in sorted(tables)
            for column, labels in tables[table].items()
        ]
        if rows:  # another pull may have just written the same
            insert = insert_into(connection, classifications).on_conflict_do_nothing()
            connection.execute(insert, rows)

    if tables:
        store.run(write)


def keep_catalogs(store: Store, org: str, catalogs: Collection[str]) -> None:
    """Forget the verdicts of all others."""
    others = classifications.c.catalog.not_in(catalogs)
    statement = delete(classifications).where(classifications.c.org == org, others)
    store.run(lambda connection: connection.execute(statement))
