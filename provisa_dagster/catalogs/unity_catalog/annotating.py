"""Makes live comments and tags equal to an item's notes, and leaves other people's alone."""

from collections.abc import Callable

from databricks.sdk.service.catalog import TableInfo

from provisa_dagster.catalogs.once import Once
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.catalogs.unity_catalog.notes import OUR_TAGS, Comments, Tags, comments_in
from provisa_dagster.catalogs.unity_catalog.sql import Securable
from provisa_dagster.catalogs.unity_catalog.workspace import Workspace
from provisa_dagster.catalogs.warehouse.comments import Lock, merged
from provisa_dagster.transport.failures import Refused


class Annotator:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._tags = Once(self._read_tags)

    def tags_on(self, target: Securable, body: Body | None, *, afresh: bool = False) -> Tags:
        schema = target.parts[1]
        if target.kind == "SCHEMA":
            rows = self._workspace.select("tag_name, tag_value", "schema_tags", schema_name=schema)
            return {(None, key): value or "" for key, value in rows}
        name = target.parts[2]
        tables = self._read_tags(schema, table_name=name) if afresh else self._tags(schema)
        spell = _spelling(body)
        return {(spell(column), key): text for (column, key), text in tables.get(name, {}).items()}

    def comment(self, target: Securable, live: Comments, due: Comments) -> None:
        for column, text in due.items():
            if text != live.get(column, ""):
                self._workspace.run(target.comment(column, text))

    def tag(self, target: Securable, live: Tags, due: Tags) -> list[str]:
        """Returns a warning for each tag that is refused, as a tag policy or a limit may do."""
        for column, key in live:
            if key.startswith(OUR_TAGS) and (column, key) not in due:
                self._workspace.run(target.unset_tag(column, key))
        warnings = []
        for (column, key), value in due.items():
            if live.get((column, key)) != value:
                try:
                    self._workspace.run(target.set_tag(column, key, value))
                except Refused as error:
                    place = f" on {column}" if column else ""
                    warnings.append(f"the tag {key}{place} was refused: {error}")
        return warnings

    def _read_tags(self, schema: str, **where: str) -> dict[str, Tags]:
        select, where = self._workspace.select, {"schema_name": schema, **where}
        tables: dict[str, Tags] = {}
        for table, key, value in select("table_name, tag_name, tag_value", "table_tags", **where):
            tables.setdefault(table, {})[None, key] = value or ""
        of_columns = select("table_name, column_name, tag_name, tag_value", "column_tags", **where)
        for table, column, key, value in of_columns:
            tables.setdefault(table, {})[column, key] = value or ""
        return tables


def comments_on(table: TableInfo, body: Body | None) -> Comments:
    spell = _spelling(body)
    columns = {spell(each.name): each.comment or "" for each in table.columns or ()}
    return {None: table.comment or ""} | columns


def with_stewards_words(
    due: Comments, live: Comments, last: Body | None, lock: Lock = None
) -> Comments:
    before = comments_in(last)
    return {
        column: merged(text, live.get(column, ""), before.get(column, ""), lock)
        for column, text in due.items()
    }


def _spelling(body: Body | None) -> Callable[[str | None], str | None]:
    """A column's name as `body` has it, since Databricks ignores its case."""
    names = {name.lower(): name for name in comments_in(body) if name}
    return lambda name: name and names.get(name.lower(), name)
