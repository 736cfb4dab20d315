"""Reads a published folder: a member table from its contract, and the rest from the snapshot."""

import json
from pathlib import Path
from urllib.parse import unquote

import yaml

from tests.servers.files.folder import files_in
from tests.servers.view import (
    Ability,
    CatalogView,
    Column,
    Edge,
    Product,
    Relationship,
    Signal,
    Table,
)

ABILITIES = (
    Ability.DESCRIPTIONS
    | Ability.COLUMNS
    | Ability.COLUMN_TYPES
    | Ability.SIGNALS
    | Ability.TAGS
    | Ability.COLUMN_TAGS
    | Ability.LINEAGE
    | Ability.RELATIONSHIPS
    | Ability.TERMS
    | Ability.PRODUCTS
    | Ability.CONTRACTS
    | Ability.MARKS
    | Ability.EDIT_DESCRIPTION
    | Ability.REMOVE_TAG
    | Ability.DELETE_TABLE
    | Ability.CREATE_UNMARKED
    | Ability.ADOPT
)
_SIGNALS = {"masked", "rls_restricted", "visibility_restricted"}


def _load(path):
    return yaml.load(path.read_bytes(), yaml.CSafeLoader)


def _tags(element):
    return tuple(tag.partition(":")[0] for tag in element.get("tags", ()) if tag not in _SIGNALS)


def _signal(signal):
    roles = frozenset(signal["restricted_roles"]), frozenset(signal["exempt_roles"])
    return Signal(signal["signal"], signal["rule_id"], *roles, signal["column"])


def _table(element, signals):
    return Table(
        element["physicalName"],
        description=element.get("description"),
        columns=tuple(
            Column(each["name"], each.get("physicalType"), each.get("description"), _tags(each))
            for each in element.get("properties", ())
        ),
        signals=tuple(signals.get(element["physicalName"], ())),
        tags=_tags(element),
    )


class FolderView(CatalogView):
    def __init__(self, place):
        super().__init__(place)
        self.folder = Path(place.catalog["path"]) / place.namespace
        self._product_of = {}

    def prepare(self, model):
        for table in model.get("tables", ()):
            name = ".".join(str(table.get(key)) for key in ("source_id", "schema", "table"))
            self._product_of[name] = table.get("product_id")

    def _snapshot(self, key):
        path = self.folder / "snapshot.json"
        return json.loads(path.read_bytes())[key] if path.exists() else []

    def _contract_files(self):
        return sorted(self.folder.glob("data-products/*/contracts/*.yaml"))

    def _contract_file(self, table):
        (path,) = (
            path
            for path in self._contract_files()
            if _load(path)["schema"][0]["physicalName"] == table
        )
        return path

    def contracts(self):
        return [_load(path) for path in self._contract_files()]

    def tables(self):
        signals = {}
        for signal in self._snapshot("signals"):
            signals.setdefault(signal["table"], []).append(_signal(signal))
        return [_table(contract["schema"][0], signals) for contract in self.contracts()]

    def text(self):
        return "\n".join(
            f"{unquote(name)}\n{content.decode()}"
            for name, content in files_in(self.folder).items()
        )

    def lineage(self):
        return [
            Edge(*edge["source"].values(), *edge["target"].values())
            for edge in self._snapshot("lineage")
        ]

    def relationships(self):
        return [
            Relationship(each["source"], each["target"]) for each in self._snapshot("relationships")
        ]

    def terms(self):
        return [term["name"] for term in self._snapshot("terms")]

    def products(self):
        return [
            Product(
                unquote(document["id"].rpartition("/")[2]),
                frozenset(port["name"] for port in document["outputPorts"]),
            )
            for document in map(_load, self.folder.glob("data-products/*/odps.yaml"))
        ]

    def _edit(self, table, change):
        path = self._contract_file(table)
        contract = _load(path)
        change(contract["schema"][0])
        comment = path.read_bytes().splitlines(keepends=True)[0]
        path.write_bytes(comment + yaml.safe_dump(contract).encode())

    def edit_description(self, table, description):
        self._edit(table, lambda element: element.update(description=description))

    def remove_tag(self, table, tag):
        self._edit(table, lambda element: element["tags"].remove(tag))

    def delete_table(self, table):
        self._contract_file(table).unlink()

    def create_unmarked(self, table, description):
        path = self.folder / f"data-products/{self._product_of[table]}/contracts/{table}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        element = {"physicalName": table, "description": description}
        path.write_text(yaml.safe_dump({"schema": [element]}))
