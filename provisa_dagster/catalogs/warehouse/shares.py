"""What each product may share. Pure, and the only place where that is decided."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from provisa_dagster.catalogs.protocol import Skipped
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Address, Column, Product, Snapshot, Table, Unshareable

_REASONS: dict[Unshareable, str] = {
    "masked": "it is masked for the role",
    "withheld_part": "a part of it is withheld from the role",
    "derived_from_protected": "it derives from a column that is masked or withheld for the role",
    "row_rule": "a row rule for the role covers it, or a table that it reads",
    "unresolved_lineage": "its lineage is unresolved, so what it reads is not known",
    "awaiting_consent": "sharing it needs --allow-widening",
}


@dataclass(frozen=True, slots=True)
class Member:
    """Share it as a view that selects `columns`, by name, from `address`. Never `SELECT *`."""

    table: Table
    address: Address
    columns: tuple[Column, ...]
    """Never empty. `table.columns` also has those that must not be shared."""

    @property
    def mentions(self) -> frozenset[str]:
        return mentions.table_with_columns(self.table.name, (each.name for each in self.columns))


@dataclass(frozen=True, slots=True)
class Share:
    product: Product
    members: tuple[Member, ...]
    """Never empty."""

    @property
    def mentions(self) -> frozenset[str]:
        """For the items that stand for the whole product."""
        return frozenset({mentions.product(self.product.id)})


def shares_of(snapshot: Snapshot, named: Callable[[str], str] = str) -> Iterator[Share | Skipped]:
    """Each product that has something to share. Pass every `Skipped` on as it is.

    `named` gives the warehouse's name for a product id, which two products cannot both have.
    """
    holders: dict[str, str] = {}
    for product in snapshot.products:
        found = [each for name in product.members for each in _member(snapshot.table_named[name])]
        yield from (each for each in found if isinstance(each, Skipped))
        if not (members := tuple(each for each in found if isinstance(each, Member))):
            yield Skipped(product.id, "not shared: none of its members can be")
        elif (holder := holders.setdefault(named(product.id), product.id)) != product.id:
            why = f"it would have the same name in the warehouse as {holder}; rename one"
            yield Skipped(product.id, f"not shared: {why}", mendable=True)
        else:
            yield Share(product, members)
    for table in snapshot.tables:
        if table.product is None:
            yield Skipped(table.name, "not shared: it is in no data product that is published here")


def _member(table: Table) -> Iterator[Member | Skipped]:
    if table.unshareable:
        yield Skipped(table.name, f"not shared: {_REASONS[table.unshareable]}")
        return
    if table.address is None:
        why = "it is a view that the warehouse does not store; give it `materialize: true`"
        yield Skipped(table.name, f"not shared: {why}")
        return
    for column in table.columns:
        if column.unshareable:
            why = _REASONS[column.unshareable]
            yield Skipped(f"{table.name}.{column.name}", f"left out of the share: {why}")
    if columns := tuple(column for column in table.columns if not column.unshareable):
        yield Member(table, table.address, columns)
    else:
        yield Skipped(table.name, "not shared: none of its columns can be")
