"""Atlan as its users see it. A real tenant's search lags, so there each look first waits."""

import json
import re
import time
from hashlib import sha256
from itertools import count
from urllib.parse import quote, unquote

from tests.servers.atlan.fake import META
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

_HEADING = "From the governed data model:"
_SIGNAL = re.compile(r"^- (\w+) for \[(.*?)\], not for \[(.*?)\], by rule (.*)$", re.M)
_SIGNAL_TAGS = ("provisa_masked", "provisa_rls_restricted", "provisa_visibility_restricted")
_INDEX_LAG_SECONDS = 5


def ends(entity, link):
    held = entity["relationshipAttributes"].get(link) or []
    listed = held if isinstance(held, list) else [held]
    return [each for each in listed if each["relationshipStatus"] == "ACTIVE"]


def _table_of(qualified_name):
    return ".".join(map(unquote, qualified_name.split("/")[3:6]))


def _name(entity):
    return entity["attributes"]["qualifiedName"]


def _prose(entity):
    held = entity["attributes"]
    ours = (held.get("description") or "").partition(_HEADING)[0].removesuffix("\n\n")
    return held.get("userDescription") or ours or None


def _facts(entity):
    return (entity["attributes"].get("description") or "").partition(_HEADING)[2]


def _roles(text):
    return frozenset(filter(None, text.split(", ")))


class AtlanView(CatalogView):
    def __init__(self, place):
        super().__init__(place)
        catalog = place.catalog
        self._root = re.sub(r"/api(/meta)?$", "", catalog["endpoint"].rstrip("/"))
        self._http = observer(self._root + META)
        self._is_real = self._root.startswith("https:")
        self._sign_in()
        number = int(sha256(place.namespace.encode()).hexdigest()[:24], 16)
        self.connection = f"default/genericdb/{1_000_000_000 + number % 500_000_000}"
        self.title = f"{place.namespace} (Provisa)"

    def _sign_in(self):
        catalog = self.place.catalog
        token = catalog.get("api_key") or catalog.get("token")
        if "client_id" in catalog:
            client = {"clientId": catalog["client_id"], "clientSecret": catalog["client_secret"]}
            answer = self._http.post(f"{self._root}/api/service/oauth-clients/token", json=client)
            token = answer.json()["accessToken"]
        self._http.headers["Authorization"] = f"Bearer {token}"

    def close(self):
        self._http.close()

    def call(self, method, path, **options):
        time.sleep(0.2 * self._is_real)  # the tenant's rate limit counts these too
        response = self._http.request(method, path, **options)
        if response.status_code == 401:
            self._sign_in()
            response = self._http.request(method, path, **options)
        assert response.is_success, f"{method} {path}: {response.text}"
        return response.json()

    def found(self, *conditions):
        time.sleep(_INDEX_LAG_SECONDS * self._is_real)
        guids = []
        for start in count(0, 300):
            query = {"bool": {"filter": list(conditions)}}
            dsl = {
                "from": start,
                "size": 300,
                "query": query,
                "sort": [{"__guid": {"order": "asc"}}],
            }
            hits = self.call("POST", "/search/indexsearch", json={"dsl": dsl}).get("entities", [])
            guids += [each["guid"] for each in hits]
            if len(hits) < 300:
                break
        return self.read(guids)

    def read(self, guids):
        groups = (guids[start : start + 50] for start in range(0, len(guids), 50))
        answers = (self.call("GET", "/entity/bulk", params={"guid": group}) for group in groups)
        return [each for answer in answers for each in answer["entities"]]

    def live(self, *type_names, where=None):
        types = {"terms": {"__typeName.keyword": list(type_names)}}
        where = where or {"term": {"connectionQualifiedName": self.connection}}
        found = self.found(types, {"term": {"__state": "ACTIVE"}}, where)
        return [each for each in found if each["status"] == "ACTIVE"]

    def titled(self, type_name):
        return self.live(type_name, where={"term": {"name.keyword": self.title}})

    def glossary_terms(self):
        return [
            term
            for glossary in self.titled("AtlasGlossary")
            for term in self.live(
                "AtlasGlossaryTerm", where={"term": {"__glossary": _name(glossary)}}
            )
        ]

    def in_our_domain(self, type_name):
        tops = (
            {"prefix": {"qualifiedName": f"{_name(top)}/"}} for top in self.titled("DataDomain")
        )
        return [each for top in tops for each in self.live(type_name, where=top)]

    def entity(self, table, column=None):
        (found,) = (
            each
            for each in (self.live("Column") if column else self.live("Table", "View"))
            if _table_of(_name(each)) == table and column in (None, each["attributes"]["name"])
        )
        return found

    def save(self, type_name, attributes, **parts):
        entity = {"typeName": type_name, "guid": "-1", "attributes": attributes, **parts}
        return self.call("POST", "/entity/bulk?appendTags=true", json={"entities": [entity]})

    def edit(self, entity, attributes=None, **parts):
        same = {key: entity["attributes"][key] for key in ("qualifiedName", "name")}
        self.save(entity["typeName"], same | (attributes or {}), guid=entity["guid"], **parts)

    def tag_names(self):
        listed = self.call("GET", "/types/typedefs/", params={"type": "CLASSIFICATION"})
        return {each["name"]: each["displayName"] for each in listed["classificationDefs"]}

    def tables(self):
        tag_names = self.tag_names()
        columns = {each["guid"]: each for each in self.live("Column")}

        def tagged(entity):
            return [tag_names[each["typeName"]] for each in entity.get("classifications") or ()]

        def tags(entity):
            return tuple(
                n.removeprefix("provisa_tag_") for n in tagged(entity) if n not in _SIGNAL_TAGS
            )

        def signals(entity, column=None):
            told = _SIGNAL.findall(_facts(entity))
            assert {f"provisa_{each[0]}" for each in told} == {*tagged(entity)} & {*_SIGNAL_TAGS}
            return [Signal(kind, rule, _roles(a), _roles(b), column) for kind, a, b, rule in told]

        def table(entity):
            own = [columns[end["guid"]] for end in ends(entity, "columns")]
            return Table(
                _table_of(_name(entity)),
                entity["guid"],
                _prose(entity),
                tuple(
                    Column(*map(c["attributes"].get, ("name", "dataType")), _prose(c), tags(c))
                    for c in own
                ),
                (*signals(entity), *(s for c in own for s in signals(c, c["attributes"]["name"]))),
                tags(entity),
                tuple(entity["attributes"].get("ownerUsers") or ()),
            )

        return [table(each) for each in self.live("Table", "View")]

    def text(self):
        mark = f"provisa:{self.place.org}:{self.place.namespace}"
        marked = self.found({"term": {"lastSyncWorkflowName": mark}})
        beneath = self.found({"prefix": {"qualifiedName": self.connection}})
        return json.dumps([marked, beneath, self.tag_names()], ensure_ascii=False)

    def lineage(self):
        def column(end):
            return _table_of(end["uniqueAttributes"]["qualifiedName"]), end["displayText"]

        return [
            Edge(*column(source), *column(target))
            for process in self.live("ColumnProcess")
            for source in ends(process, "inputs")
            for target in ends(process, "outputs")
        ]

    def relationships(self):
        return [
            Relationship(_table_of(_name(table)), told["target"])
            for table in self.live("Table", "View")
            for told in map(json.loads, re.findall("^- Relationship: (.*)$", _facts(table), re.M))
        ]

    def terms(self):
        names = (term["attributes"]["name"] for term in self.glossary_terms())
        return [name.replace("\N{FULLWIDTH COMMERCIAL AT}", "@") for name in names]

    def products(self):
        def product(held):
            query = json.loads(held["dataProductAssetsDSL"])["query"]["dsl"]["query"]
            (members,) = query["bool"]["filter"]["bool"]["filter"]
            tables = map(_name, self.live("Table", "View", where=members))
            product_id = json.loads(held["lastSyncRun"])["about"]["asset"]
            return Product(product_id, frozenset(map(_table_of, tables)))

        return [product(each["attributes"]) for each in self.in_our_domain("DataProduct")]

    def _tag(self, name):
        if name not in self.tag_names().values():
            definition = {"category": "CLASSIFICATION", "name": name, "displayName": name}
            self.call("POST", "/types/typedefs/", json={"classificationDefs": [definition]})
        return [{"typeName": id_} for id_, each in self.tag_names().items() if each == name]

    def add_tag(self, table, tag):
        self.edit(self.entity(table), addOrUpdateClassifications=self._tag(tag))

    def remove_tag(self, table, tag):
        self.edit(self.entity(table), removeClassifications=self._tag(f"provisa_tag_{tag}"))

    def add_owner(self, table, owner):
        entity = self.entity(table)
        self.edit(entity, {"ownerUsers": [*(entity["attributes"].get("ownerUsers") or ()), owner]})

    def edit_description(self, table, description):
        self.edit(self.entity(table), {"userDescription": description})

    def edit_column_description(self, table, column, description):
        self.edit(self.entity(table, column), {"userDescription": description})

    def tag_column(self, table, column, tag):
        self.edit(self.entity(table, column), addOrUpdateClassifications=self._tag(tag))

    def link_term(self, table, column, term):
        (found,) = (each for each in self.glossary_terms() if each["attributes"]["name"] == term)
        meanings = [{"typeName": "AtlasGlossaryTerm", "guid": found["guid"]}]
        self.edit(self.entity(table, column), appendRelationshipAttributes={"meanings": meanings})

    def delete_table(self, table):
        params = {"guid": self.entity(table)["guid"], "deleteType": "SOFT"}
        self.call("DELETE", "/entity/bulk", params=params)

    def create_unmarked(self, table, description):
        """A table can only stand in a connection, so this also makes ours, as a publish would."""
        mark = f"provisa:{self.place.org}:{self.place.namespace}"
        roles = self.call("GET", f"{self._root}/api/service/roles", params={"limit": 100})
        admins = [each["id"] for each in roles["records"] if each["name"] == "$admin"]
        connection = {"qualifiedName": self.connection, "name": self.title, "adminRoles": admins}
        within = {"connectorName": "genericdb"}
        self.save("Connection", connection | within | {"lastSyncWorkflowName": mark})
        time.sleep(60 * self._is_real)  # for its policies
        path = [quote(each, safe="") for each in table.split(".")]
        within |= {"connectionQualifiedName": self.connection, "description": description}
        self.save(
            "Table", within | {"qualifiedName": "/".join([self.connection, *path]), "name": path[2]}
        )
