"""The statements that annotate one landed table or export view. None creates or drops it. Pure."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.catalogs.snowflake_horizon.home import Home
from provisa_dagster.catalogs.snowflake_horizon.quoting import literal, quoted
from provisa_dagster.catalogs.warehouse.descriptions import marked

TAG_SCHEMA = "PROVISA_GOVERNANCE"


@dataclass(frozen=True, slots=True)
class Landed:
    home: Home
    kind: str
    """`table` or `view`"""
    schema: str
    name: str

    @property
    def qualified(self) -> str:
        return self.home.name(self.schema, self.name)

    def comment(self, text: str, table: str | None = None) -> str:
        """With the model's name for it, the comment ends in our mark."""
        text = marked(text, self.home.mark(table=table)) if table else text
        return f"COMMENT ON {self.kind.upper()} {self.qualified} IS {literal(text)}"

    def column_comments(self, comments: Mapping[str, str]) -> str:
        each = (f"COLUMN {quoted(name)} COMMENT {literal(text)}" for name, text in comments.items())
        return self.alter(f"ALTER {', '.join(each)}")

    def create_tag(self, tag: str) -> list[str]:
        return [
            f"CREATE SCHEMA IF NOT EXISTS {self.home.name(TAG_SCHEMA)}",
            f"CREATE TAG IF NOT EXISTS {self.home.name(TAG_SCHEMA, tag)}",
        ]

    def set_tag(self, column: str | None, tag: str, value: str) -> str:
        return self._on(column, f"SET TAG {self.home.name(TAG_SCHEMA, tag)} = {literal(value)}")

    def unset_tag(self, column: str | None, tag: str) -> str:
        return self._on(column, f"UNSET TAG {self.home.name(TAG_SCHEMA, tag)}")

    def add_primary_key(self, key: Body) -> str:
        return self.alter(
            f"ADD CONSTRAINT {quoted(key['name'])} PRIMARY KEY {_all(key['columns'])}"
        )

    def drop_key(self, name: str) -> str:
        """RESTRICT, so that no foreign key of somebody else's goes with it."""
        return self.alter(f"DROP CONSTRAINT {quoted(name)} RESTRICT")

    def alter(self, action: str) -> str:
        return f"ALTER {self.kind.upper()} {self.qualified} {action}"

    def _on(self, column: str | None, action: str) -> str:
        return self.alter(f"MODIFY COLUMN {quoted(column)} {action}" if column else action)


def add_foreign_key(table: Landed, key: Body) -> str:
    return table.alter(
        f"ADD CONSTRAINT {quoted(key['name'])} FOREIGN KEY {_all(key['columns'])} "
        f"REFERENCES {table.home.name(*key['parent'])} {_all(key['parent_columns'])}"
    )


def _all(columns: Iterable[str]) -> str:
    return f"({', '.join(map(quoted, columns))})"
