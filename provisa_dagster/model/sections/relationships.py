"""`relationships`."""

from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.sections.lookup import Lookup, column
from provisa_dagster.model.sections.roles import Roles
from provisa_dagster.model.types import Junction, Relationship, Table
from provisa_dagster.problems import KeyPath

CARDINALITIES = ("many-to-one", "one-to-many", "one-to-one")


def read_relationships(top: Entry, lookup: Lookup, roles: Roles) -> dict[str, Relationship | None]:
    """By id. None stands for one that is left out, with a warning."""
    found: dict[str, Relationship | None] = {}
    labels: dict[str, dict[str, KeyPath]] = {}
    for relationship_id, entry in top.identified("relationships", "relationship"):
        repeated = relationship_id in found
        relationship = found[relationship_id] = _Reader(relationship_id, entry, lookup).read()
        if relationship and not repeated:
            roles.note(relationship.owner)
            kind = f"relationship alias on {relationship.source}:"
            on_table = labels.setdefault(relationship.source, {})
            entry.unique("alias", relationship.alias or relationship_id, kind, on_table)
    return found


class _Reader:
    """A remote source may register tables and columns later, so a missing one is only a warning."""

    def __init__(self, relationship_id: str, entry: Entry, lookup: Lookup) -> None:
        self._id = relationship_id
        self._entry = entry
        self._lookup = lookup
        self._whole = True

    def read(self) -> Relationship | None:
        entry = self._entry
        source = self._table("source_table_id")
        source_columns = self._columns("source_column", source)
        computed = entry.text("target_function_name") and not entry.text("target_table_id")
        target = None if computed else self._table("target_table_id")
        target_columns = () if computed else self._columns("target_column", target)
        via = self._junction() if entry.text("via_table") else None
        if via:
            self._pair("via_source_column", via.source_columns, source_columns)
            self._pair("via_target_column", via.target_columns, target_columns)
        else:
            self._pair("target_column", target_columns, source_columns)
        version = entry.integer("version", least=0)
        relationship = Relationship(
            self._id,
            source.name if source else "",
            source_columns,
            target.name if target else None,
            target_columns,
            cardinality=entry.choice("cardinality", CARDINALITIES, required=True) or "",
            alias=entry.text("alias"),
            owner=entry.text("owner"),
            version=1 if version is None else version,
            needs_review=entry.flag("needs_review"),
            via=via,
        )
        return relationship if self._whole else None

    def _junction(self) -> Junction:
        table = self._table("via_table")
        typed = self._entry.text("via_type_column")
        return Junction(
            table.name if table else "",
            self._columns("via_source_column", table),
            self._columns("via_target_column", table),
            type_column=self._column("via_type_column", typed, table) if typed else None,
            type_value=self._entry.text("via_type_value"),
        )

    def _table(self, key: str) -> Table | None:
        table = self._lookup.table(self._entry, key, self._leave_out)
        self._whole &= table is not None
        return table

    def _columns(self, key: str, table: Table | None) -> tuple[str, ...]:
        names = self._entry.required(key).split(",")
        return tuple(self._column(key, name.strip(), table) for name in names if name)

    def _column(self, key: str, name: str, table: Table | None) -> str:
        return (table and column(self._entry, key, name, table, self._leave_out)) or name

    def _pair(self, key: str, columns: tuple[str, ...], others: tuple[str, ...]) -> None:
        if columns and others and len(columns) != len(others):
            counts = f"{len(columns)} against {len(others)}"
            self._entry.fail(key, f"Both sides of a join need as many columns, not {counts}.")

    def _leave_out(self, key: str, message: str) -> None:
        self._whole = False
        self._entry.warn(key, f"The relationship is left out. {message}", self._id)
