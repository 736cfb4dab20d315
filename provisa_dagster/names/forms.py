"""The names that a table goes by, and how closely a written name must match one."""

from collections.abc import Callable, Iterator
from itertools import product

from provisa_dagster.names.languages import LANGUAGES, Named, query_parts
from provisa_dagster.names.spelling import snake_case, sql_domain, underscored

Parts = tuple[str, ...]
Form = Callable[[Named, str], Iterator[Parts]]
"""Takes a table and its org."""
Spelling = Callable[[Parts], Parts]


def aliased(table: Named, org: str) -> Iterator[Parts]:
    """The alias; and the full physical name, which can mean no other table."""
    if table.alias:
        yield from _in_domain(table, table.alias)
    yield from product(_catalogs(table, org), [table.schema], [table.table])


def unaliased(table: Named, org: str) -> Iterator[Parts]:
    if not table.alias:
        yield from _in_domain(table, table.table)
    yield table.schema, table.table


def business(table: Named, org: str) -> Iterator[Parts]:
    yield from aliased(table, org)
    yield from unaliased(table, org)


def others(table: Named, org: str) -> Iterator[Parts]:
    """The name that an alias hides, and the alias where that name would stand."""
    if table.alias:
        yield from _in_domain(table, table.table)
        yield table.schema, table.alias
        yield from product(_catalogs(table, org), [table.schema], [table.alias])


def in_queries(table: Named, org: str) -> Iterator[Parts]:
    return (query_parts(table, language) for language in LANGUAGES)


def exactly(parts: Parts) -> Parts:
    return parts


def in_any_case(parts: Parts) -> Parts:
    return tuple(map(str.lower, parts))


def as_in_sql(parts: Parts) -> Parts:
    """SQL folds `MySchema` to `myschema`, while Provisa snake-cases the table."""
    return (*in_any_case(parts[:-1]), snake_case(parts[-1]))


def normalized(parts: Parts) -> Parts:
    return tuple(map(snake_case, parts))


def _in_domain(table: Named, name: str) -> Iterator[Parts]:
    yield (name,)
    yield from product({table.domain, sql_domain(table.domain)} - {""}, [name])


def _catalogs(table: Named, org: str) -> set[str]:
    catalog = underscored(table.source)
    return {table.source, catalog, f"org_{org}__{catalog}"}
