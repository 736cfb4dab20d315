"""Which sheets a workbook has, and which key each header stands for."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from provisa_dagster.model.shape.key import UNKNOWN, Key, Kind, flag, names, text
from provisa_dagster.model.shape.model import MODEL
from provisa_dagster.sources.workbook.cells import storable_json

Path = tuple[str, ...]

NOTE = "#"
"""A sheet or a header that starts with this is the steward's own, and is not read."""
CONTINUED = re.compile(r"(.+?)\s*\(continued (\d+)\)", re.IGNORECASE | re.DOTALL)
"""The header of a column that holds more of a text than one cell can."""


@dataclass(frozen=True)
class Link:
    """A header by which a row names the row of another sheet that it belongs to."""

    header: str
    spellings: tuple[str, ...]
    """The keys of that other row that may hold the value."""
    default: str | None = None

    def value(self, parent: Mapping[str, Any]) -> Any:
        return next(filter(None, map(parent.get, self.spellings)), self.default)


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    path: Path
    """Where its list is, within the parent's entry or else the model."""
    keys: Mapping[str, Key] = field(repr=False)
    about: str
    parent: "Sheet | None" = None
    own_links: tuple[Link, ...] = ()
    snake_case: bool = False
    """All its keys are in lower case, even those that only a provider knows."""

    @cached_property
    def links(self) -> tuple[Link, ...]:
        return (*self.parent.links, *self.own_links) if self.parent else ()

    @cached_property
    def fields(self) -> dict[Path, Key]:
        """The keys that it is known to have."""
        found: dict[Path, Key] = {}
        for name, key in self.keys.items():
            found[name,] = key
            if self.spreads(name):
                found |= {(name, inner): each for inner, each in key.within.items()}
        return found

    @cached_property
    def _meanings(self) -> dict[str, Path | Link]:
        meanings: dict[str, Path | Link] = {squashed("".join(path)): path for path in self.fields}
        return meanings | {squashed(link.header): link for link in self.links}

    def knows(self, header: str) -> bool:
        return squashed(header) in self._meanings

    def meaning(self, header: str) -> Path | Link:
        """Case and spacing do not matter in a known header. One in quotes is a key as it stands."""
        if (exact := unquoted(header)) is not None:
            return (exact,)
        if self.knows(header):
            return self._meanings[squashed(header)]
        outer, _, inner = header.partition(".")
        if inner and self.spreads(snake(outer)):
            return snake(outer), snake(inner)
        return (snake(header) if self.snake_case else header,)

    def spreads(self, name: str) -> bool:
        """Whether the keys within this one have headers of their own, such as `mask.type`."""
        key = self.keys.get(name, UNKNOWN)
        return key.kind is Kind.SECTION and bool(key.within)

    def header(self, path: Path) -> str:
        plain = ".".join(path)
        return plain if is_plain(plain) and self.meaning(plain) == path else storable_json(plain)

    def key(self, path: Path) -> Key:
        return self.fields.get(path, UNKNOWN)


def squashed(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def snake(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip()).lower()


def is_plain(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*", name)) and storable_json(name) == f'"{name}"'


def unquoted(name: str) -> str | None:
    if name.startswith('"'):
        with suppress(ValueError):
            return str(json.loads(name))
    return None


def _below(parent: Sheet, name: str, key: str, about: str, *links: Link) -> Sheet:
    return Sheet(name, (key,), parent.keys[key].within, about, parent, links)


def _with_details(sheet: Sheet) -> Iterator[Sheet]:
    yield sheet
    if sheet.name == "tables":
        table = (
            Link("source_id", ("source_id",)),
            Link("schema", ("schema", "schema_name"), "default"),
            Link("table", ("table", "table_name", "profile_of")),
        )
        yield (columns := _below(sheet, "columns", "columns", "The columns of tables.", *table))
        column = Link("column", ("name",))
        yield _below(columns, "masks", "masks", "The masks of columns, in order.", column)
        yield _below(columns, "object_fields", "object_fields", "Parts of JSON columns.", column)
    elif sheet.name == "views":
        yield _below(sheet, "view_columns", "columns", "Views' columns.", Link("view", ("id",)))
    elif sheet.name == "kafka_sources":
        source, topic = Link("kafka_source", ("id",)), Link("topic", ("id", "table_name"))
        yield (topics := _below(sheet, "topics", "topics", "Kafka topics.", source))
        yield _below(topics, "topic_columns", "columns", "The columns of topics.", topic)
    elif sheet.name == "glossary_terms":
        term = Link("term", ("name",))
        yield _below(sheet, "glossary_edges", "edges", "How terms relate to each other.", term)


def _sheets() -> Iterator[Sheet]:
    for name, key in MODEL.within.items():
        if key.kind is Kind.ENTRIES:
            yield from _with_details(Sheet(name, (name,), key.within, key.about))
    catalog = {
        "id": text("What targets call it.", required=True),
        "provider": text("Its kind, such as `openmetadata`.", required=True),
        "domains": names("The domains that it serves, or `*`.", required=True),
    }
    target = {
        "catalog": text("Where to publish.", required=True, of="catalogs"),
        "role": text("The catalog gets what this role may read.", of="roles"),
        "adopt": flag("Whether to take over assets that we did not publish."),
    }
    connection = {"id": text("Its name.", required=True), "kind": text("Such as `postgres`.")}
    for path, keys, about in (
        (("catalogs",), catalog, "Places to publish to."),
        (("metadata_export", "targets"), target, "Which role's view each catalog gets."),
        (("connections",), connection, "Databases to harvest."),
    ):
        yield Sheet(path[-1], path, keys, about, snake_case=True)


SHEETS = tuple(_sheets())
"""Each comes after its parent."""
GENERAL = Sheet(
    "general",
    (),
    {"key": text("Such as `naming.use_domains`.", required=True), "value": UNKNOWN},
    "Whatever has no sheet of its own, one key a row.",
)


def general_path(written: str) -> tuple[Path, Key]:
    """The key that a row of the general sheet names, such as `Mail.Base URL`."""
    if (exact := unquoted(written)) is not None:
        return (exact,), MODEL.within.get(exact, UNKNOWN)
    path: list[str] = []
    key = MODEL
    for part in written.split("."):
        known = snake(part) in key.within or path[:1] == ["metadata_export"]
        path.append(snake(part) if known else part.strip())
        key = key.within.get(path[-1], UNKNOWN)
    return tuple(path), key
