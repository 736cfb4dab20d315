"""A table's `columns`: grants, masks and the parts of JSON columns."""

from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.sections.glossary import linked_terms
from provisa_dagster.model.sections.roles import Roles
from provisa_dagster.model.types import EVERY, Column, Grants, MaskEntry, Part
from provisa_dagster.problems import KeyPath

SCOPES = ("domain", "public", "restricted")
MASK_TYPES = ("regex", "constant", "truncate")
OLD_MASK_BODY = ("mask_pattern", "mask_replace", "mask_value", "mask_precision")
_TOPIC_GRANTS = ("org_admin", "analyst")

# Most columns have only these keys, and are spared the look for all the others.
_USUAL = frozenset(("name", "data_type", "description", "visible_to"))


def read_columns(table: Entry, roles: Roles) -> tuple[Column, ...]:
    entries = list(table.entries("columns", "column", required=True))
    return _distinct(entries, [_column(entry, roles, _grants(entry, roles)) for entry in entries])


def read_topic_columns(topic: Entry, roles: Roles) -> tuple[Column, ...]:
    """A topic's column may be a bare name, and needs no `visible_to`."""
    entries, columns = [], []
    for index, item in enumerate(topic.items("columns")):
        written = {"name": item} if isinstance(item, str) else item
        if entry := topic.child(("columns", index), written, "column"):
            if entry.raw("visible_to") is None and "visible_to" not in entry.data:
                grants = tuple(filter(roles.note, _TOPIC_GRANTS))
            else:
                grants = _grants(entry, roles)
            entries.append(entry)
            columns.append(_column(entry, roles, grants))
    return _distinct(entries, columns)


def _grants(entry: Entry, roles: Roles) -> Grants:
    if entry.data.get("visible_to") is None:
        entry.raw("visible_to")
        entry.fail(
            "visible_to",
            "This is required. List the roles that may read the column, "
            "or write [] for every role that reaches its domain.",
        )
        return ()
    return roles.grants(entry, "visible_to")


def _column(entry: Entry, roles: Roles, grants: Grants) -> Column:
    name = entry.required("name")
    data_type, description = entry.text("data_type"), entry.text("description")
    if _USUAL.issuperset(entry.data):
        return Column(name, grants, data_type, None, description)
    entry.not_blank("scope")
    return Column(
        name,
        grants,
        data_type,
        alias=entry.text("alias"),
        description=description,
        primary_key=entry.flag("is_primary_key"),
        scope=entry.choice("scope", SCOPES) or "domain",
        parameter=entry.text("native_filter_type") is not None,
        masks=_masks(entry, roles),
        parts=_parts(entry, "object_fields", roles),
        terms=linked_terms(entry),
    )


def _distinct(entries: list[Entry], columns: list[Column]) -> tuple[Column, ...]:
    """A column's URI is made from its alias, so aliases may not collide either."""
    names, labels = {c.name for c in columns}, {c.alias or c.name for c in columns}
    if len(names) < len(columns) or len(labels) < len(columns):
        seen_names: dict[str, KeyPath] = {}
        seen_labels: dict[str, KeyPath] = {}
        for entry, column in zip(entries, columns, strict=True):
            if entry.unique("name", column.name, "column", seen_names) and not column.parameter:
                entry.unique("alias", column.alias or column.name, "column alias", seen_labels)
    return tuple(columns)


def _masks(column: Entry, roles: Roles) -> tuple[MaskEntry, ...]:
    column.warn_if_blank("masks")
    masks = tuple(_mask_entry(entry, roles) for entry in column.entries("masks", "mask entry"))
    old = _old_masks(column, roles)
    if masks and old:
        column.fail("mask_type", "The column has 'masks' too. Move this mask into that list.")
    return masks or old


def _mask_entry(entry: Entry, roles: Roles) -> MaskEntry:
    to = roles.grants(entry, "to", required=True)
    if entry.raw("mask") is not None:
        return MaskEntry(to, entry.section("mask").choice("type", MASK_TYPES, required=True))
    if "type" in entry.data:
        entry.fail("type", "This would leave the column in clear. Indent it under 'mask:'.")
    return MaskEntry(to, None)


def _old_masks(column: Entry, roles: Roles) -> tuple[MaskEntry, ...]:
    has_body = any([column.raw(name) not in (None, "") for name in OLD_MASK_BODY])  # noqa: C419
    mask_type = column.choice("mask_type", MASK_TYPES, required=has_body)
    unmasked = roles.grants(column, "unmasked_to")
    return (MaskEntry(unmasked, None), MaskEntry((EVERY,), mask_type)) if mask_type else ()


def _parts(holder: Entry, name: str, roles: Roles) -> tuple[Part, ...]:
    return tuple(
        _part(part_name, entry, roles)
        for part_name, entry in holder.identified(name, "field", by="name")
    )


def _part(name: str, entry: Entry, roles: Roles) -> Part:
    return Part(
        name,
        type=entry.text("type") or "string",
        alias=entry.text("alias"),
        description=entry.text("description"),
        visible_to=roles.grants(entry, "visible_to", required="visible_to" in entry.data),
        parts=_parts(entry, "fields", roles),
    )
