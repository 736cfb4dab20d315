"""Which table and column of the model a reported check is about. It never guesses."""

from provisa_dagster.model.types import Model, Table


def locate(model: Model, table: str, column: str | None) -> tuple[str, str | None] | str:
    """Their names in the model, or why there are none."""
    index = model.table_index
    tables = [model.tables[table]] if table in model.tables else index.named(table)
    tables = tables or index.find(tuple(table.split(".")))
    if not tables:
        return "the model has no such table"
    if len(tables) > 1:
        return "several tables of the model have this name; write source.schema.table"
    if column is None:
        return tables[0].name, None
    name = _column(tables[0], column)
    return (tables[0].name, name) if name else "the model's table has no such column"


def _column(table: Table, written: str) -> str | None:
    if any(each.name == written for each in table.columns):
        return written
    folded = written.casefold()
    alike = [c.name for c in table.columns if folded in (c.name.casefold(), _alias(c.alias))]
    return alike[0] if len(alike) == 1 else None


def _alias(alias: str | None) -> str | None:
    return alias and alias.casefold()
