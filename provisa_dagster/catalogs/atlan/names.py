"""Qualified names and item keys. Two things never share one."""

from dataclasses import dataclass
from hashlib import sha256
from urllib.parse import quote

from provisa_dagster.catalogs.atlan import kinds
from provisa_dagster.catalogs.atlas.kinds import key
from provisa_dagster.snapshot.types import Table

CONNECTOR = "genericdb"
_FIRST_EPOCH = 1_000_000_000
_EPOCHS = 500_000_000  # up to 2017, before any connection that Atlan itself named


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:24]


def term_name(name: str) -> str:
    """Atlan refuses `@` in a term's name."""
    return name.replace("@", "\N{FULLWIDTH COMMERCIAL AT}")


@dataclass(frozen=True, slots=True)
class Names:
    namespace: str

    @property
    def title(self) -> str:
        """Of the connection, the glossary and the domain above ours."""
        return f"{self.namespace} (Provisa)"

    @property
    def connection(self) -> str:
        """Atlan expects a time here. One derived from the namespace needs no store to recall."""
        return f"default/{CONNECTOR}/{_FIRST_EPOCH + int(digest(self.namespace), 16) % _EPOCHS}"

    def path(self, *segments: str) -> str:
        return "/".join((self.connection, *(quote(each, safe="") for each in segments)))

    def table(self, table: Table) -> str:
        return self.path(table.source, table.schema, table.table)

    def column(self, table: Table, column: str) -> str:
        """Opaque, since an archived asset keeps its qualified name and a column can be withheld."""
        return f"{self.table(table)}/{digest(column)}"

    def process(self, output: str) -> str:
        return f"{self.connection}/{digest(output)}"

    def table_key(self, table: Table) -> str:
        return key(kinds.TABLE if table.kind == "table" else kinds.VIEW, self.table(table))

    def column_key(self, table: Table, column: str) -> str:
        return key(kinds.COLUMN, self.column(table, column))
