"""Which table a written name means. Several candidates mean that the name is ambiguous."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from provisa_dagster.names.spelling import snake_case, sql_domain, underscored


class Named(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def schema(self) -> str: ...
    @property
    def table(self) -> str: ...
    @property
    def domain(self) -> str: ...
    @property
    def alias(self) -> str | None: ...


_T = TypeVar("_T", bound=Named)
_K = TypeVar("_K", bound=Hashable)


def dotted(source: str, schema: str, table: str) -> str:
    return f"{source}.{schema}.{table}"


class TableIndex(Generic[_T]):
    """Each index is built on its first use; a look-up then takes constant time."""

    def __init__(self, tables: Iterable[_T], org: str) -> None:
        self._tables = tuple(tables)
        self._org = org

    def find(self, parts: tuple[str, ...]) -> Sequence[_T]:
        """The tables that a name of one to three parts in view SQL matches, in any case."""
        return self._in_sql.get(tuple(part.lower() for part in parts), ())

    def named(self, name: str) -> Sequence[_T]:
        """The tables that a relationship, a row rule or a tag assignment means by `name`."""
        return self._exact.get(name) or self._physical.get(name) or self._respelt.get(name, ())

    def observed(self, dataset: str) -> Sequence[_T]:
        """The tables that a quality contract means by `provisa/<domain>/<table>`."""
        return self._datasets.get(dataset.lower(), ())

    @cached_property
    def _in_sql(self) -> dict[tuple[str, ...], list[_T]]:
        return self._by(lambda table: _sql_names(table, self._org))

    @cached_property
    def _exact(self) -> dict[str, list[_T]]:
        return self._by(lambda t: (t.alias or t.table, dotted(t.source, t.schema, t.table)))

    @cached_property
    def _physical(self) -> dict[str, list[_T]]:
        return self._by(lambda table: (table.table, f"{table.schema}.{table.table}"))

    @cached_property
    def _respelt(self) -> dict[str, list[_T]]:
        return self._by(_respelt_names)

    @cached_property
    def _datasets(self) -> dict[str, list[_T]]:
        return self._by(lambda table: (dataset_path(table),))

    def _by(self, names_of: Callable[[_T], Iterable[_K]]) -> dict[_K, list[_T]]:
        index: dict[_K, list[_T]] = {}
        for table in self._tables:
            for name in set(names_of(table)):
                index.setdefault(name, []).append(table)
        return index


def dataset_path(table: Named) -> str:
    return f"provisa/{sql_domain(table.domain).lower()}/{snake_case(table.alias or table.table)}"


def _sql_names(table: Named, org: str) -> Iterator[tuple[str, ...]]:
    schema, domain = table.schema.lower(), sql_domain(table.domain).lower()
    catalog = underscored(table.source).lower()
    catalogs = {catalog, f"org_{org.lower()}__{catalog}", table.source.lower()}
    names = {table.table.lower(), snake_case(table.table), snake_case(table.alias or table.table)}
    for name in names:
        yield from ((name,), (domain, name), (schema, name))
        yield from ((each, schema, name) for each in catalogs)


def _respelt_names(table: Named) -> Iterator[str]:
    """A running Provisa snake-cases tables, and a quality results table is known by its alias."""
    for name in (snake_case(table.table), table.alias or table.table):
        yield from (name, f"{table.schema}.{name}", dotted(table.source, table.schema, name))
