"""Qualified names, and names that Atlas's rules allow. Two things never share one."""

import re
from dataclasses import dataclass
from hashlib import sha256
from urllib.parse import unquote

from provisa_dagster.snapshot.types import Table

_NOT_IN_A_SEGMENT = re.compile(r"[%/#\x00-\x1f]")
_NOT_IN_A_GLOSSARY = re.compile(r"[%@.<>\x00-\x1f]")
_NOT_IN_A_TYPE = re.compile(r"[^A-Za-z0-9_]")


def _escaped(text: str, unfit: re.Pattern[str]) -> str:
    return unfit.sub(lambda found: f"%{ord(found[0]):02X}", text)


def _path(*segments: str) -> str:
    return "/".join(_escaped(each, _NOT_IN_A_SEGMENT) for each in segments)


def term_name(name: str) -> str:
    return _escaped(name, _NOT_IN_A_GLOSSARY)


def type_name(text: str) -> str:
    """Any other character becomes its code point between dots: `a-b` is `a.2D.b`."""
    return _NOT_IN_A_TYPE.sub(lambda found: f".{ord(found[0]):X}.", text)


@dataclass(frozen=True, slots=True)
class Names:
    """`namespace/source/schema/table/column`. A `#` starts what is no part of the model."""

    namespace: str

    @property
    def prefix(self) -> str:
        return f"{_path(self.namespace)}/"

    @property
    def glossary(self) -> str:
        return f"{term_name(self.namespace)} (Provisa)"

    def source(self, source_id: str) -> str:
        return self.prefix + _path(source_id)

    def table(self, table: Table) -> str:
        return self.prefix + _path(table.source, table.schema, table.table)

    def column(self, table: Table, column: str) -> str:
        return f"{self.table(table)}/{_path(column)}"

    def process(self, kind: str, output: str) -> str:
        """Opaque: Atlas deletes a Process by itself when its output goes, and keeps its name."""
        return f"{self.prefix}#{kind}/{sha256(output.encode()).hexdigest()[:32]}"

    def retired(self, guid: str) -> str:
        return f"{self.prefix}#retired/{guid}"

    def segments(self, qualified_name: str) -> list[str]:
        """From the source on, as the model spells them; none if it names nothing of the model."""
        path = qualified_name.removeprefix(self.prefix)
        if path == qualified_name or path.startswith("#"):
            return []
        return [unquote(each) for each in path.split("/")]

    def process_kind(self, qualified_name: str) -> str:
        return qualified_name.removeprefix(f"{self.prefix}#").partition("/")[0]
