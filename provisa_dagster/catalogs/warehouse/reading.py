"""Reading back from a warehouse, where a table is the view that shares it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from provisa_dagster.catalogs.keyed_tags import tag_label
from provisa_dagster.catalogs.protocol import Bindings, Item, Skipped
from provisa_dagster.catalogs.readback import Described, Readout, Unread
from provisa_dagster.catalogs.warehouse.comments import words_in
from provisa_dagster.catalogs.warehouse.writers import ClientOfWriters
from provisa_dagster.snapshot.types import Snapshot, Table

ItemsOf = Callable[[Snapshot], Iterable[Item | Skipped]]


@dataclass(frozen=True)
class SharingClient(ClientOfWriters):
    items: ItemsOf
    """The provider's mapping, which alone knows each view's name."""
    read_view: Callable[[Item, Table], Readout | Unread]

    def read_back(
        self, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
    ) -> Iterator[Readout | Unread]:
        mapped = (each for each in self.items(snapshot) if isinstance(each, Item))
        views = {item.asset: item for item in mapped if item.kind == "view"}
        for name in tables:
            if name in views:
                yield self.read_view(views[name], snapshot.table_named[name])
            else:
                yield Unread(name, "it is not shared there, so it has no view; `plan` says why")


def readout(
    table: Table,
    comments: Mapping[str | None, str],
    tags: Iterable[tuple[str | None, str, str | None]],
) -> Readout:
    """The view's own are under None. Each of others' `tags` is a column, a key and a value."""
    labels: dict[str | None, list[str]] = {}
    for column, key, value in tags:
        labels.setdefault(column, []).append(tag_label(key, value))

    def said(column: str | None) -> Described:
        return Described.of(words_in(comments[column]), tags=labels.get(column, ()))

    columns = {each.name: said(each.name) for each in table.columns if each.name in comments}
    return Readout(table.name, said(None), columns)
