"""One identity for each dataset, by whichever of its names it is called."""

from typing import TypeVar

from provisa_dagster.names.languages import Language, Named, to_query_name
from provisa_dagster.names.source_types import source_type
from provisa_dagster.names.spelling import snake_case
from provisa_dagster.names.tables import TableIndex, dotted
from provisa_dagster.problems import BadInput, nearest

_T = TypeVar("_T", bound=Named)
_MOST_CANDIDATES = 20


def resolve(index: TableIndex[_T], name: str, language: Language | None = None) -> _T:
    """Raises `BadInput` for a name that is unknown, or ambiguous: it then lists the candidates."""
    found = index.candidates(name.strip(), language)
    if len(found) == 1:
        return found[0]
    if found:
        listed = sorted(f"{physical_name(table)} ({semantic_name(table)})" for table in found)
        more = len(listed) - _MOST_CANDIDATES
        shown = ", ".join(listed[:_MOST_CANDIDATES]) + f", and {more:,} more" * (more > 0)
        raise BadInput(f"'{name}' is ambiguous. Name one of: {shown}.")
    known = {each for table in index.tables for each in _names_to_suggest(table, language)}
    raise BadInput(f"The model has no table '{name}'.{nearest(name, known)}")


def same_dataset(
    index: TableIndex[_T],
    one: str,
    other: str,
    languages: tuple[Language | None, Language | None] = (None, None),
) -> bool:
    """A name that does not resolve is an error, as in `resolve`, and never a plain no."""
    return resolve(index, one, languages[0]) is resolve(index, other, languages[1])


def physical_name(table: Named) -> str:
    return dotted(table.source, table.schema, table.table)


def semantic_name(table: Named) -> str:
    return ".".join(filter(None, (table.domain, table.alias or table.table)))


def physical_dataset(table: Named, type_of_source: str) -> tuple[str, str, str]:
    """Equal for two tables that register the same thing. A flat source has only one schema."""
    schema = source_type(type_of_source).fixed_schema or table.schema
    return table.source, snake_case(schema), snake_case(table.table)


def _names_to_suggest(table: Named, language: Language | None) -> tuple[str, ...]:
    if language:
        return (to_query_name(table, language),)
    return physical_name(table), semantic_name(table), table.alias or table.table
