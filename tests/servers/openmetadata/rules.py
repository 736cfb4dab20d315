"""What OpenMetadata accepts in a request, and how it rewrites names and descriptions."""

import html
import re
from typing import NamedTuple

from tests.servers.wire import Refusal


class Kind(NamedTuple):
    route: str
    required: str
    optional: str
    on_request: str
    """Fields that a read leaves out unless `fields` names them."""
    container: tuple[str, str] | None = None
    """The request's key that names what holds it, and that entity's type."""
    soft_deletes: bool = True


_ASSET = "owners tags domains dataProducts extension"
KINDS = {
    "databaseService": Kind(
        "services/databaseServices", "serviceType", "connection owners tags domains", _ASSET
    ),
    "database": Kind("databases", "service", _ASSET, _ASSET, ("service", "databaseService")),
    "databaseSchema": Kind("databaseSchemas", "database", _ASSET, _ASSET, ("database", "database")),
    "table": Kind(
        "tables",
        "databaseSchema columns",
        f"{_ASSET} tableType tableConstraints",
        f"{_ASSET} tableConstraints",
        ("databaseSchema", "databaseSchema"),
    ),
    "user": Kind("users", "email", "isAdmin isBot", ""),
    "team": Kind("teams", "teamType", "", ""),
    "domain": Kind(
        "domains", "description domainType", "parent owners", "owners", ("parent", "domain"), False
    ),
    "dataProduct": Kind(
        "dataProducts", "description domains", "owners tags", "owners domains tags", None, False
    ),
    "classification": Kind("classifications", "description", "mutuallyExclusive", "usageCount"),
    "tag": Kind(
        "tags", "description classification", "", "usageCount", ("classification", "classification")
    ),
    "glossary": Kind("glossaries", "description", "mutuallyExclusive", "usageCount"),
    "glossaryTerm": Kind(
        "glossaryTerms",
        "description glossary",
        "parent synonyms relatedTerms extension",
        "parent relatedTerms extension usageCount",
        ("glossary", "glossary"),
    ),
    "dataContract": Kind("dataContracts", "entity", "entityStatus schema sla", "owners"),
    "testDefinition": Kind(
        "dataQuality/testDefinitions",
        "description entityType testPlatforms",
        "dataQualityDimension",
        "owners",
    ),
    "testCase": Kind(
        "dataQuality/testCases", "entityLink testDefinition", "", "testDefinition owners tags"
    ),
}

_ENUMS = {
    "serviceType": "CustomDatabase Postgres Snowflake Mysql",
    "tableType": "Regular View MaterializedView External",
    "domainType": "Aggregate Source-aligned Consumer-aligned",
    "dataType": "NUMBER TINYINT SMALLINT INT BIGINT FLOAT DOUBLE DECIMAL NUMERIC BOOLEAN DATE TIME "
    "DATETIME TIMESTAMP TIMESTAMPZ INTERVAL STRING TEXT CHAR VARCHAR BINARY VARBINARY BYTES UUID "
    "JSON ARRAY MAP STRUCT RECORD UNKNOWN",
    "source": "Classification Glossary",
    "labelType": "Manual Propagated Automated Derived",
    "state": "Suggested Confirmed",
    "entityType": "TABLE COLUMN",
    "dataQualityDimension": "Completeness Accuracy Consistency Validity Uniqueness Integrity SQL "
    "NoDimension",
    "testCaseStatus": "Success Failed Aborted Queued",
}
_ENUMS["arrayDataType"] = _ENUMS["dataType"]
_COLUMN = (
    "displayName description dataTypeDisplay arrayDataType dataLength precision scale tags "
    "children constraint ordinalPosition fullyQualifiedName"
)
_NAME = re.compile(r'(?:(?!::)[^>"\x00-\x1f])+')
_LINK = re.compile(r"<#E::table::([^<>|]+?)(?:::columns::([^<>|]+))?>")
_SCRIPT = re.compile(r"<script\b.*?</script>", re.DOTALL | re.IGNORECASE)
_ELEMENT = re.compile(r"(</?[A-Za-z][^<>]*>|<!--.*?-->)")
_ALLOWED_ELEMENT = re.compile(r"</?(?:p|b|i|em|strong|code|ul|li|br)>")
_ENCODED = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {c: f"&#{ord(c)};" for c in "\"'+=@`"}


def require(condition, message, status=400):
    if not condition:
        raise Refusal(status, message)


def check_keys(value, required, optional):
    require(isinstance(value, dict), "Invalid request format")
    for key in required.split():
        require(value.get(key) is not None, f"[query param {key} must not be null]")
    for key in value:
        require(key in f"{required} {optional}".split(), f'Unrecognized field "{key}"')


def check_enums(value):
    for key in _ENUMS.keys() & value.keys():
        require(value[key] in _ENUMS[key].split(), f"Invalid {key} {value[key]}")


def check_name(name, longest=256):
    require(_NAME.fullmatch(name) and len(name) <= longest, f"[name must match its pattern] {name}")


def check_columns(columns):
    names = [column.get("name") for column in columns]
    require(len(set(names)) == len(names), "Column name is repeated")
    keys = [column for column in columns if column.get("constraint") == "PRIMARY_KEY"]
    require(len(keys) < 2, "Multiple columns tagged with primary key constraints")
    for column in columns:
        check_keys(column, "name dataType", _COLUMN)
        check_name(column["name"], 3072)
        check_enums(column)
        for types, needed in (
            ("CHAR VARCHAR BINARY VARBINARY", "dataLength"),
            ("ARRAY", "arrayDataType"),
            ("STRUCT", "children"),
        ):
            lacks = column["dataType"] in types.split() and not column.get(needed)
            require(not lacks, f"For column data type {column['dataType']}, {needed} is needed")
        require(column.get("scale", 0) <= column.get("precision", 0), "scale is above precision")
        check_columns(column.get("children") or [])


def linked(link):
    """The FQN of the table that an entity link names, and its column's part of one, if any."""
    found = _LINK.fullmatch(link)
    require(found, f"Entity link was not found in {link}")
    return found.groups()


def quoted(name):
    return f'"{name}"' if "." in name else name


def sanitised(text):
    """Safe elements stay, others go, and the text between them is encoded afresh."""
    pieces = _ELEMENT.split(_SCRIPT.sub("", text))
    return "".join(
        _encoded(html.unescape(piece)) if index % 2 == 0 else piece
        for index, piece in enumerate(pieces)
        if index % 2 == 0 or _ALLOWED_ELEMENT.fullmatch(piece)
    )


def _encoded(text):
    text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "", text)
    text = re.sub(
        "[&<>\"'+=@`\U00010000-\U0010ffff]",
        lambda found: _ENCODED.get(found[0], f"&#x{ord(found[0]):x};"),
        text,
    )
    return re.sub(r"\{(?=\{)", "{<!-- -->", text)


def patched(document, operations):
    """JSON Patch, in place. A path that is not there is refused."""
    for operation in operations:
        *steps, last = operation["path"].split("/")[1:]
        try:
            holder = document
            for step in steps:
                holder = holder[int(step) if isinstance(holder, list) else step]
            if isinstance(holder, list):
                last = len(holder) if last == "-" else int(last)
            if operation["op"] != "add":
                require(operation["op"] in ("remove", "replace"), "Unsupported operation")
                del holder[last]
            if operation["op"] != "remove" and isinstance(holder, list):
                holder.insert(last, operation["value"])
            elif operation["op"] != "remove":
                holder[last] = operation["value"]
        except (LookupError, TypeError, ValueError):
            raise Refusal(400, f"Non-existing name/value pair for {operation['path']}") from None
    return document


def all_columns(holder):
    for column in holder.get("columns") or holder.get("children") or ():
        yield column
        yield from all_columns(column)
