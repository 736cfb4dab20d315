"""Where a source that has no schemas is given another than its type's fixed one."""

from collections import Counter

from provisa_dagster.model.types import Model
from provisa_dagster.names.source_types import source_type
from provisa_dagster.problems import Notice


def schema_hints(model: Model) -> list[Notice]:
    """Only hints: the schema is part of each published name, so it is never changed for them."""
    counts = Counter((t.source, t.schema) for t in model.tables.values() if not t.is_view)
    hints = []
    for (source, schema), count in counts.items():
        kind = model.sources[source].type
        if (fixed := source_type(kind).fixed_schema) not in (None, schema):
            tables = "1 table has" if count == 1 else f"{count:,} tables have"
            message = (
                f"{tables} the schema '{schema}', where Provisa's for {kind} is '{fixed}'. "
                "It is published as written; to change it would rename what is published."
            )
            hints.append(Notice(source, message))
    return hints
