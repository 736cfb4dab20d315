"""A client for a warehouse, where one statement changes one object: a writer for each kind."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from provisa_dagster.catalogs.protocol import Binding, Bindings, Health, Item, Outcome


class Writer(Protocol):
    def write(self, item: Item, last: Binding) -> Outcome: ...

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome: ...


@dataclass(frozen=True)
class ClientOfWriters:
    writers: Mapping[str, Writer]
    check: Callable[[], Health]
    owned: Callable[[], Iterable[Binding]]

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterable[Outcome]:
        return (self.writers[item.kind].write(item, bound[item.key]) for item in items)

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterable[Outcome]:
        return (self.writers[each.kind].retire(each, withheld=withheld) for each in bindings)
