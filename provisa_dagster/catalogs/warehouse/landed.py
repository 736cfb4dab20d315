"""The keys, comments and tags that belong on each landed table. Pure.

The provider that writes them is an ordinary one, named by `landed` on the sharing provider's class.
It is built from the same settings, with the catalog id `<id>-landed` and the role of `landed`, and
its snapshot has the tables that are in no product too. It must:

- end its address with `ADDRESS_SUFFIX`, and set neither `shares_rows` nor `exposes_rows`;
- never create or drop a table, and answer a write to one that is not there with `not_landed`;
- write primary keys before foreign keys, which takes an item for each (`needs`);
- leave alone a comment that the model does not state, and a key or tag that is not ours;
- remove only our keys, comments and tags when it retires an item.
"""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from provisa_dagster.catalogs.protocol import Outcome, Skipped, Status
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Address, Relationship, Snapshot, Table

ADDRESS_SUFFIX = "#landed"
KEY_PREFIX = "provisa_"
"""Starts the name of every constraint of ours."""

_LANDED = frozenset({"replica", "materialized"})


@dataclass(frozen=True, slots=True)
class ForeignKey:
    name: str
    """Of letters, digits and `_`. It is unique in the org, and changes with what the key joins."""
    relationship: str
    table: str
    columns: tuple[str, ...]
    parent: str
    parent_address: Address
    parent_columns: tuple[str, ...]
    """The parent's whole primary key, in its order."""

    @property
    def mentions(self) -> frozenset[str]:
        return (
            mentions.table_with_columns(self.table, self.columns)
            | mentions.table_with_columns(self.parent, self.parent_columns)
            | {mentions.relationship(self.relationship)}
        )


@dataclass(frozen=True, slots=True)
class LandedTable:
    """Comments and tags are the `description` and `tags` of `table` and of its columns."""

    table: Table
    address: Address
    """The table that holds the rows, which is where keys go."""
    view: Address | None
    """The export view over it, on an engine that has those."""
    primary_key: tuple[str, ...]
    foreign_keys: tuple[ForeignKey, ...]

    @property
    def primary_key_name(self) -> str:
        return _key_name("pk", self.table.name, *self.primary_key)

    @property
    def mentions(self) -> frozenset[str]:
        table = self.table
        assigned = (*table.tags, *(tag for column in table.columns for tag in column.tags))
        tags = {mentions.tag(tag.id) for tag in assigned}
        return mentions.table_with_columns(table.name, (c.name for c in table.columns)) | tags


def landed_tables(snapshot: Snapshot) -> Iterator[LandedTable | Skipped]:
    """Replicas and materialized views. A table that is read in place is not ours to annotate."""
    landed = {table.name: each for table in snapshot.tables if (each := _landed(table))}
    keys: dict[str, dict[str, ForeignKey]] = {}
    for relationship in snapshot.relationships:
        key = _foreign_key(relationship, landed)
        if isinstance(key, ForeignKey):  # a join stated from both of its ends is one key
            keys.setdefault(key.table, {}).setdefault(key.name, key)
        elif key:
            yield key
    for name, table in landed.items():
        yield replace(table, foreign_keys=tuple(keys.get(name, {}).values()))


def not_landed(key: str, place: str) -> Outcome:
    """`place` is the table's name in the warehouse."""
    message = f"{place} is not there, or the account may not see it; land it, then publish again"
    return Outcome(key, Status.REFUSED, message)


def _landed(table: Table) -> LandedTable | None:
    address, view = table.address, None
    if address is None or address.storage not in _LANDED:
        return None
    if address.kind == "view":
        replicas = f"{address.schema.removesuffix('_export')}_replicas"
        address, view = replace(address, schema=replicas, kind="table"), address
    key = tuple(column.name for column in table.columns if column.primary_key)
    return LandedTable(table, address, view, key, ())


def _foreign_key(
    relationship: Relationship, landed: Mapping[str, LandedTable]
) -> ForeignKey | Skipped | None:
    if relationship.kind != "direct" or relationship.target is None:
        return None
    source = (relationship.source, relationship.source_columns)
    target = (relationship.target, relationship.target_columns)
    directions = {"many-to-one": [(source, target)], "one-to-many": [(target, source)]}.get(
        relationship.cardinality, [(source, target), (target, source)]
    )
    if not any(child in landed for (child, _), _ in directions):
        return None
    if not {relationship.source, relationship.target} <= landed.keys():
        return Skipped(relationship.id, "no foreign key: one of its tables is not landed")
    for (child, columns), (parent, referenced) in directions:
        key = landed[parent].primary_key
        if key and sorted(key) == sorted(referenced):
            ordered = tuple(columns[referenced.index(name)] for name in key)
            name = _key_name("fk", child, *ordered, parent, *key)
            address = landed[parent].address
            return ForeignKey(name, relationship.id, child, ordered, parent, address, key)
    why = "the columns that it refers to are not their table's primary key"
    return Skipped(relationship.id, f"no foreign key: {why}")


def _key_name(kind: str, *parts: str) -> str:
    digest = hashlib.sha256("\0".join(parts).encode()).hexdigest()
    return f"{KEY_PREFIX}{kind}_{digest[:20]}"
