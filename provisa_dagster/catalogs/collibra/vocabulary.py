"""The types, statuses and roles that we use, and how each is recognised in a tenant. Pure.

Admins rename and translate these, so a fixed id or a public id is tried before a name.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from provisa_dagster.transport.failures import Refused

Row = dict[str, Any]
"""One record of Collibra's API."""


class Family(Enum):
    ASSET_TYPE = "/assetTypes"
    DOMAIN_TYPE = "/domainTypes"
    ATTRIBUTE_TYPE = "/attributeTypes"
    RELATION_TYPE = "/relationTypes"
    STATUS = "/statuses"
    ROLE = "/roles"


@dataclass(frozen=True)
class Word:
    family: Family
    essential: bool
    """No table can be published without it."""
    fixed_id: str | None
    public_id: str
    reads: tuple[str, str, str] | None
    """Of a relation type: its head, a word in its role, and its tail."""


WORDS: dict[str, Word] = {}


def _word(
    name: str,
    family: Family,
    number: int | None = None,
    *,
    essential: bool = False,
    public_id: str | None = None,
    reads: tuple[str, str, str] | None = None,
) -> str:
    fixed_id = f"00000000-0000-0000-0000-{number:012d}" if number else None
    WORDS[name] = Word(family, essential, fixed_id, public_id or name.replace(" ", ""), reads)
    return name


def _relation(head: str, role: str, tail: str, number: int | None = None, **more: Any) -> str:
    return _word(
        f"{head} {role} {tail}", Family.RELATION_TYPE, number, reads=(head, role, tail), **more
    )


DATABASE = _word("Database", Family.ASSET_TYPE)
SCHEMA = _word("Schema", Family.ASSET_TYPE, essential=True)
TABLE = _word("Table", Family.ASSET_TYPE, 31007, essential=True)
VIEW = _word("Database View", Family.ASSET_TYPE)
COLUMN = _word("Column", Family.ASSET_TYPE, 31008, essential=True)
TERM = _word("Business Term", Family.ASSET_TYPE)
PRODUCT = _word("Data Product", Family.ASSET_TYPE)
PORT = _word("Data Product Port", Family.ASSET_TYPE)

DICTIONARY = _word("Physical Data Dictionary", Family.DOMAIN_TYPE, 30011, essential=True)
TECHNOLOGY = _word("Technology Asset Domain", Family.DOMAIN_TYPE)
GLOSSARY = _word("Glossary", Family.DOMAIN_TYPE)
PRODUCT_CATALOG = _word("Data Product Catalog", Family.DOMAIN_TYPE, 50010)

DESCRIPTION = _word("Description", Family.ATTRIBUTE_TYPE, 3114, essential=True)
DEFINITION = _word("Definition", Family.ATTRIBUTE_TYPE, 202)
DATA_TYPE = _word("Technical Data Type", Family.ATTRIBUTE_TYPE, 219, essential=True)
POSITION = _word("Column Position", Family.ATTRIBUTE_TYPE, essential=True)
MARK = _word("Provisa Mark", Family.ATTRIBUTE_TYPE, essential=True)
DETAILS = _word("Provisa Details", Family.ATTRIBUTE_TYPE, essential=True)
GOVERNANCE = _word("Provisa Governance", Family.ATTRIBUTE_TYPE, essential=True)
RELATIONSHIPS = _word("Provisa Relationships", Family.ATTRIBUTE_TYPE)
TRANSFORMS = _word("Provisa Transforms", Family.ATTRIBUTE_TYPE)
TERM_ROLE = _word("Provisa Role", Family.ATTRIBUTE_TYPE)

HAS_SCHEMA = _relation("Technology Asset", "has", "Schema")
CONTAINS_TABLE = _relation(
    "Schema", "contains", "Table", 7043, essential=True, public_id="SchemaContainsTable"
)
PART_OF_TABLE = _relation("Column", "is part of", "Table", 7042, essential=True)
FEEDS = _relation(
    "Data Element", "targets", "Data Element", public_id="DataElementTargetsDataElement"
)
REPRESENTS = _relation(
    "Business Asset",
    "represents",
    "Data Asset",
    7038,
    public_id="BusinessAssetRepresentsDataAsset",
)
SPECIALIZES = _relation("Asset", "specializes", "Asset")
GROUPS = _relation("Business Asset", "groups", "Business Asset")
SYNONYM = _relation("Business Term", "synonym", "Business Term")
RELATED = _relation("Asset", "related to", "Asset")
EXPOSES = _relation("Data Product", "exposes data as", "Data Product Port", 50040)
IMPLEMENTED_AS = _relation("Data Product Port", "is implemented as", "Table", 50042)

LIVE = _word("Accepted", Family.STATUS, essential=True)
RETIRED = _word("Missing from source", Family.STATUS, essential=True)

STEWARD = _word("Business Steward", Family.ROLE)
OWNER = _word("Owner", Family.ROLE)
TEAM = _word("Stakeholder", Family.ROLE)


def is_our_own(attribute_type: str) -> bool:
    """Whether the type exists only for us, rather than coming with Collibra."""
    return attribute_type.startswith("Provisa ")


class Vocabulary:
    """What one tenant has for each of `WORDS`."""

    def __init__(self, listed: Mapping[Family, list[Row]], chosen: Mapping[str, str]) -> None:
        self._chosen = chosen
        self.roles = listed[Family.ROLE]
        self._found = {
            name: row
            for name, word in WORDS.items()
            if (row := _recognise(name, listed[word.family], chosen.get(name)))
        }
        if VIEW not in self._found and VIEW not in chosen and TABLE in self._found:
            self._found[VIEW] = self._found[TABLE]

    def __contains__(self, name: str) -> bool:
        return name in self._found

    def id_of(self, name: str) -> str:
        if name not in self._found:
            raise Refused(self.remedy(name))
        return str(self._found[name]["id"])

    def names_by_id(self, names: Iterable[str]) -> dict[str, str]:
        return {self.id_of(name): name for name in names if name in self}

    def is_html(self, attribute_type: str) -> bool:
        usual = "RICH_TEXT" if attribute_type in (DESCRIPTION, DEFINITION) else None
        return bool(self._found[attribute_type].get("stringType", usual) == "RICH_TEXT")

    def remedy(self, name: str) -> str:
        what = WORDS[name].family.name.lower().replace("_", " ")
        if name in self._chosen:
            return (
                f"the tenant has no {what} `{self._chosen[name]}`, which `types` gives for `{name}`"
            )
        mend = "create it as plain text" if is_our_own(name) else "create it"
        return f"the tenant has no {what} `{name}`; {mend}, or name another under `types`"


def _recognise(name: str, rows: list[Row], chosen: str | None) -> Row | None:
    word = WORDS[name]
    clues = {"id": word.fixed_id, "publicId": word.public_id, "name": name}
    for field, clue in clues.items():
        wanted = (chosen or clue or "").casefold()
        for row in rows:
            if wanted and str(row.get(field)).casefold() == wanted:
                return row
    if chosen or not word.reads:
        return None
    head, role, tail = word.reads
    alike = [
        row
        for row in rows
        if (row["sourceType"].get("name"), row["targetType"].get("name")) == (head, tail)
        and role in row.get("role", "").casefold()
    ]
    return min(alike, key=lambda row: len(row["role"]), default=None)
