"""What BigQuery and Analytics Hub refuse in a resource."""

import re

from tests.servers.fake import Refusal
from tests.servers.google.fake import check_labels

TABLE_NAME = re.compile(r"[\w -]{1,1024}")
COLUMN_NAME = re.compile(r"[\w &%=+:'<>#|-]{1,300}")
_KEY_TYPES = "BIGNUMERIC BOOLEAN BYTES DATE DATETIME INTEGER NUMERIC STRING TIMESTAMP"


def require(holds, message, status=400):
    if not holds:
        raise Refusal(status, message)


def check_notes(resource):
    check_labels(resource.get("labels", {}))
    require(len(resource.get("description", "")) <= 16_384, "the description is too long")


def check_table(table):
    check_notes(table)
    require(TABLE_NAME.fullmatch(table["tableReference"]["tableId"]), "Invalid table ID")
    fields = table["schema"]["fields"]
    require(len({field["name"].lower() for field in fields}) == len(fields), "Duplicate column")
    for field in fields:
        require(COLUMN_NAME.fullmatch(field["name"]), f"Invalid field name {field['name']}")
        require(len(field.get("description", "")) <= 1_024, "a field's description is too long")


def check_same_columns(before, after):
    shapes = [[(f["name"], f["type"]) for f in each["fields"]] for each in (before, after)]
    require(shapes[0] == shapes[1][: len(shapes[0])], "Provided Schema does not match Table")


def check_keys(table, find):
    keys = table.get("tableConstraints", {})
    require("view" not in table or not keys, "a view can have no constraints")
    primary, foreign = _primary_key(table), keys.get("foreignKeys", [])
    require(len(primary) <= 16 and len(foreign) <= 64, "too many key columns or foreign keys")
    referencing = [pair["referencingColumn"] for key in foreign for pair in key["columnReferences"]]
    types = {field["name"]: field["type"] for field in table["schema"]["fields"]}
    for column in (*primary, *referencing):
        require(types.get(column) in _KEY_TYPES.split(), f"{column} cannot be in a key")
    for key in foreign:
        require(key["referencedTable"] != table["tableReference"], "a key refers to its own table")
        referenced = [pair["referencedColumn"] for pair in key["columnReferences"]]
        parent = find(key["referencedTable"])
        require(sorted(referenced) == sorted(_primary_key(parent)), "not the parent's primary key")


def _primary_key(table):
    return table.get("tableConstraints", {}).get("primaryKey", {}).get("columns", [])


def check_listed(given_id, resource):
    """Of an exchange or a listing."""
    name, description = resource.get("displayName", ""), resource.get("description", "")
    require(re.fullmatch(r"[A-Za-z0-9_]{1,100}", given_id), f"the id {given_id} is not valid")
    legal = re.fullmatch(r"[\w &-]+", name) and name == name.strip() and len(name.encode()) <= 63
    require(legal, f"the displayName {name} is not valid")
    require(len(description.encode()) <= 2_000, "the description is too long")
    require(not re.search(r"[\x00-\x08\x0b\x0e-\x1f\x7f]", description), "a control character")
    contact = resource.get("primaryContact", "")
    require(re.fullmatch(r"|\S+@\S+|https?://\S+", contact), "the primaryContact is not valid")
