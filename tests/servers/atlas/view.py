"""Atlas as its users see it. Search lags, so this follows links from each source's database."""

import json
import re
from urllib.parse import unquote

from tests.servers.atlas.fake import API
from tests.servers.view import (
    CatalogView,
    Column,
    Edge,
    Product,
    Relationship,
    Signal,
    Table,
    observer,
)

_SIGNALS = ("provisa_masked", "provisa_rls_restricted", "provisa_visibility_restricted")
_OWNERS = "; "
_ELSEWHERE = "#another-team"


def _escaped(segment):
    return re.sub("[%/#]", lambda found: f"%{ord(found[0]):02X}", segment)


def ends(entity, link):
    held = entity["relationshipAttributes"].get(link) or []
    return [e for e in held if e["relationshipStatus"] == e["entityStatus"] == "ACTIVE"]


def _segments(qualified_name):
    return [unquote(each) for each in qualified_name.split("/")[1:]]


def _table_of(qualified_name):
    return ".".join(_segments(qualified_name)[:3])


def _tags(entity):
    names = (each["typeName"] for each in entity.get("classifications") or ())
    return tuple(name.removeprefix("provisa_tag_") for name in names if name not in _SIGNALS)


def _signals(entity, column=None):
    return [
        Signal(
            each["typeName"].removeprefix("provisa_"),
            rule["ruleId"],
            frozenset(rule["restrictedRoles"]),
            frozenset(rule["exemptRoles"]),
            column,
        )
        for each in entity.get("classifications") or ()
        if each["typeName"] in _SIGNALS
        for rule in json.loads(each["attributes"]["rules"])
    ]


def _table(entity, columns):
    held = entity["attributes"]
    signals = [s for column in columns for s in _signals(column, column["attributes"]["name"])]
    return Table(
        _table_of(held["qualifiedName"]),
        entity["guid"],
        held.get("description"),
        tuple(
            Column(*map(each["attributes"].get, ("name", "data_type", "description")), _tags(each))
            for each in columns
        ),
        (*_signals(entity), *signals),
        _tags(entity),
        tuple(filter(None, (held.get("owner") or "").split(_OWNERS))),
    )


class AtlasView(CatalogView):
    def __init__(self, place):
        super().__init__(place)
        catalog = place.catalog
        if "username" in catalog:
            sign_in = {"auth": (catalog["username"], catalog["token"])}
        else:
            token = catalog.get("token") or catalog["api_key"]
            sign_in = {"headers": {"Authorization": f"Bearer {token}"}}
        root = catalog["endpoint"].partition("/api/atlas")[0].rstrip("/")
        self._http = observer(root + API, timeout=300, **sign_in)
        self._prefix = f"{place.namespace}/"
        self._databases = {"__derived__", _ELSEWHERE}

    def call(self, method, path, **options):
        response = self._http.request(method, path, **options)
        assert response.is_success, f"{method} {path}: {response.text}"
        return response.json() if response.content else None

    def prepare(self, model):
        self._databases.update(_escaped(source["id"]) for source in model["sources"])

    def close(self):
        if elsewhere := self.named("rdbms_instance", self._prefix + _ELSEWHERE):
            self.call("DELETE", "/entity/bulk", params={"guid": elsewhere["guid"]})
        self._http.close()

    def qualified(self, table, *column):
        return self._prefix + "/".join(map(_escaped, (*table.split(".", 2), *column)))

    def named(self, type_name, qualified_name):
        params = {"attr_0:qualifiedName": qualified_name, "minExtInfo": True}
        found = self.call("GET", f"/entity/bulk/uniqueAttribute/type/{type_name}", params=params)
        return next(iter(found.get("entities", ())), None)

    def entity(self, table, *column):
        return self.named(
            "rdbms_column" if column else "rdbms_table", self.qualified(table, *column)
        )

    def read(self, guids, **params):
        """By guid, these entities and what they hold."""
        guids, found = list(guids), {}
        for start in range(0, len(guids), 50):
            params["guid"] = guids[start : start + 50]
            answer = self.call("GET", "/entity/bulk", params=params)
            found |= answer.get("referredEntities", {}) | {e["guid"]: e for e in answer["entities"]}
        return found

    def save(self, type_name, qualified_name, links=None, custom=None, **attributes):
        """Create an entity, or change these attributes of it. Returns a reference to it."""
        stated = {"qualifiedName": qualified_name, "name": qualified_name.rpartition("/")[2]}
        entity = {
            "typeName": type_name,
            "guid": "-1",
            "attributes": stated | attributes,
            "relationshipAttributes": links or {},
            "customAttributes": custom,
        }
        saved = self.call("POST", "/entity/bulk", json={"entities": [entity]})
        return {"typeName": type_name, "guid": saved["guidAssignments"]["-1"]}

    def edit(self, table, **attributes):
        database = self.entity(table)["relationshipAttributes"]["db"]
        link = {"db": {"typeName": "rdbms_db", "guid": database["guid"]}}
        self.save("rdbms_table", self.qualified(table), link, **attributes)

    def glossary_terms(self):
        name = f"{self.place.namespace} (Provisa)"
        ours = (each for each in self.call("GET", "/glossary") if each["name"] == name)
        return [
            term for each in ours for term in self.call("GET", f"/glossary/{each['guid']}/terms")
        ]

    def _table_guids(self):
        databases = (self.named("rdbms_db", self._prefix + name) for name in self._databases)
        return [end["guid"] for each in filter(None, databases) for end in ends(each, "tables")]

    def _tables(self):
        guids = self._table_guids()
        read = self.read(guids)
        return [(read[g], [read[end["guid"]] for end in ends(read[g], "columns")]) for g in guids]

    def _documents(self):
        guids = self._table_guids()
        read = self.read(guids, minExtInfo=True)
        for held in (read[guid]["attributes"] for guid in guids):
            yield _table_of(held["qualifiedName"]), json.loads(held.get("userDescription") or "{}")

    def tables(self):
        return [_table(entity, columns) for entity, columns in self._tables()]

    def text(self):
        guids = set(self._table_guids())
        starts = {"attributeName": "qualifiedName", "operator": "startsWith"}
        query = {"entityFilters": starts | {"attributeValue": self._prefix}, "limit": 10_000}
        for type_name in ("rdbms_instance", "rdbms_db", "rdbms_table", "rdbms_column", "Process"):
            found = self.call("POST", "/search/basic", json=query | {"typeName": type_name})
            guids.update(each["guid"] for each in found.get("entities", ()))
        return json.dumps([self.read(guids), self.glossary_terms()], ensure_ascii=False)

    def lineage(self):
        columns = (column for _, columns in self._tables() for column in columns)
        guids = {end["guid"] for each in columns for end in ends(each, "outputFromProcesses")}
        return [
            Edge(*(part for e in (source, target) for part in self._column_of(e["qualifiedName"])))
            for process in self.read(guids).values()
            for source in ends(process, "inputs")
            for target in ends(process, "outputs")
        ]

    def _column_of(self, qualified_name):
        return _table_of(qualified_name), _segments(qualified_name)[3]

    def relationships(self):
        return [
            Relationship(table, each["target"])
            for table, document in self._documents()
            for each in document.get("relationships", ())
        ]

    def terms(self):
        return [unquote(term["name"]) for term in self.glossary_terms()]

    def products(self):
        members = {}
        for table, document in self._documents():
            if "product" in document:
                members.setdefault(document["product"]["id"], set()).add(table)
        return [Product(product, frozenset(tables)) for product, tables in members.items()]

    def add_tag(self, table, tag):
        self._classify(self.entity(table), tag)

    def tag_column(self, table, column, tag):
        self._classify(self.entity(table, column), tag)

    def _classify(self, entity, tag):
        if not self._http.get(f"/types/classificationdef/name/{tag}").is_success:
            self.call("POST", "/types/typedefs", json={"classificationDefs": [{"name": tag}]})
        path = f"/entity/guid/{entity['guid']}/classifications"
        self.call("POST", path, json=[{"typeName": tag}])

    def add_owner(self, table, owner):
        held = self.entity(table)["attributes"].get("owner")
        self.edit(table, owner=_OWNERS.join(filter(None, (held, owner))))

    def edit_description(self, table, description):
        self.edit(table, description=description)

    def edit_column_description(self, table, column, description):
        link = {"table": {"typeName": "rdbms_table", "guid": self.entity(table)["guid"]}}
        self.save("rdbms_column", self.qualified(table, column), link, description=description)

    def link_term(self, table, column, term):
        (guid,) = (each["guid"] for each in self.glossary_terms() if unquote(each["name"]) == term)
        assigned = {"guid": self.entity(table, column)["guid"], "typeName": "rdbms_column"}
        self.call("POST", f"/glossary/terms/{guid}/assignedEntities", json=[assigned])

    def remove_tag(self, table, tag):
        guid = self.entity(table)["guid"]
        self.call("DELETE", f"/entity/guid/{guid}/classification/provisa_tag_{tag}")

    def delete_table(self, table):
        self.call("DELETE", "/entity/bulk", params={"guid": self.entity(table)["guid"]})

    def create_unmarked(self, table, description):
        instance = self.save("rdbms_instance", self._prefix + _ELSEWHERE, rdbms_type="mysql")
        database = self.save("rdbms_db", self._prefix + _ELSEWHERE, {"instance": instance})
        self.save("rdbms_table", self.qualified(table), {"db": database}, description=description)
