"""`tags` and `tag_assignments`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.sections.lookup import Lookup, OnUnknown, column
from provisa_dagster.model.types import Assignment, Relationship, RowRule, Tag

TECHNICAL = "technical"

OBJECT_TYPES = ("source", "table", "column", "relationship", "product", "command")
_COLUMN = ("column",)
_DERIVED = (
    Tag("fact", "Holds measurements of events.", ("table",), built_in=True),
    Tag("dimension", "Describes the things that facts refer to.", ("table",), built_in=True),
    Tag("data_quality", "Holds the results of quality checks.", ("table",), built_in=True),
)
_SYSTEM = (
    Tag(TECHNICAL, "Serves the system and has no business meaning.", _COLUMN, built_in=True),
    Tag("pii", "Identifies a person.", _COLUMN, sensitive=True, built_in=True),
    Tag("natural_language", "Holds free text.", _COLUMN, built_in=True),
    Tag("entity", "Identifies a kind of entity.", _COLUMN, needs_parameter=True, built_in=True),
    Tag(
        "deprecated",
        "Is being phased out.",
        tuple(each for each in OBJECT_TYPES if each != "product"),
        built_in=True,
    ),
    *_DERIVED,
)


def read_tags(top: Entry) -> dict[str, Tag]:
    system = {tag.id: tag for tag in _SYSTEM}
    declared = {
        tag_id: Tag(
            tag_id,
            description=entry.text("description") or "",
            applies_to=entry.names("applies_to"),
            needs_parameter=entry.choice("param_policy", ("none", "required")) == "required",
            sensitive=entry.flag("sensitive"),
        )
        for tag_id, entry in top.identified("tags", "tag")
        if tag_id not in system
    }
    return declared | system


@dataclass(frozen=True, slots=True)
class AssignmentReader:
    tags: Mapping[str, Tag]
    lookup: Lookup
    sources: Collection[str]
    products: Collection[str]
    relationships: Mapping[str, Relationship | None]

    def read(self, top: Entry, rules: tuple[RowRule, ...]) -> tuple[Assignment, ...]:
        top.warn_if_blank("tag_assignments")
        protective = {TECHNICAL, *(rule.target for rule in rules if rule.scope == "tag")}
        found: dict[tuple[str | None, ...], Assignment] = {}
        for entry in top.entries("tag_assignments", "tag assignment"):
            if each := self._assignment(entry, protective):
                identity = each.tag, each.parameter, each.object_type, each.target, each.column
                found.setdefault(identity, each)
        return tuple(found.values())

    def _assignment(self, entry: Entry, protective: set[str]) -> Assignment | None:
        label = entry.required("tag_id")
        tag_id, _, parameter = label.partition(":")
        object_type = entry.choice("object_type", OBJECT_TYPES, required=True)
        if object_type is None or object_type == "command":
            return None
        reason, expires_on = entry.text("reason"), _date(entry, "expires_on")
        if label and entry.known("tag_id", tag_id, "tag", self.tags):
            _check_use(entry, self.tags[tag_id], object_type, parameter)

        def leave_out(key: str, message: str) -> None:
            entry.warn(key, f"The tag '{tag_id}' is left out. {message}")

        on_unknown = entry.fail if tag_id in protective else leave_out
        target = self._target(entry, object_type, on_unknown)
        if target is None:
            return None
        return Assignment(tag_id, object_type, *target, parameter or None, reason, expires_on)

    def _target(
        self, entry: Entry, object_type: str, on_unknown: OnUnknown
    ) -> tuple[str, str | None] | None:
        if object_type in ("table", "column"):
            return self._table_or_column(entry, object_type, on_unknown)
        key = f"{object_type}_id"
        target = entry.required(key)
        if object_type == "relationship":
            if target and target not in self.relationships:
                on_unknown(key, entry.reading.unknown(object_type, target, self.relationships))
            return (target, None) if self.relationships.get(target) else None
        known = self.sources if object_type == "source" else self.products
        return (target, None) if target and entry.known(key, target, object_type, known) else None

    def _table_or_column(
        self, entry: Entry, object_type: str, on_unknown: OnUnknown
    ) -> tuple[str, str | None] | None:
        if entry.raw("table_ref") is None and entry.raw("table_id") is not None:
            on_unknown("table_id", "A file has no table ids. Give table_ref: source.schema.table.")
            return None
        table = self.lookup.table(entry, "table_ref", on_unknown)
        if object_type == "table":
            return (table.name, None) if table else None
        name = entry.required("column_name")
        if table and name and (found := column(entry, "column_name", name, table, on_unknown)):
            return table.name, found
        return None


def _check_use(entry: Entry, tag: Tag, object_type: str, parameter: str) -> None:
    if tag in _DERIVED:
        entry.fail("tag_id", f"'{tag.id}' follows from a table's own keys. Remove the assignment.")
    elif tag.applies_to and object_type not in tag.applies_to:
        allowed = ", ".join(tag.applies_to)
        entry.fail("object_type", f"The tag '{tag.id}' applies only to: {allowed}.")
    if tag.needs_parameter and not parameter:
        entry.fail("tag_id", f"This tag needs a parameter. Write '{tag.id}:<parameter>'.")
    if parameter and not tag.needs_parameter:
        entry.fail("tag_id", f"The tag '{tag.id}' takes no parameter. Remove what follows it.")
    if tag.id == "deprecated":
        entry.required("reason")


def _date(entry: Entry, name: str) -> str | None:
    text = entry.text(name)
    try:
        return datetime.fromisoformat(text).date().isoformat() if text else None
    except ValueError:
        entry.fail(name, "Must be a date such as 2030-01-31.")
        return None
