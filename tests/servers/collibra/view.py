"""One community, read and edited through Collibra's core API."""

import html
import json
import re
from collections import defaultdict
from functools import cached_property
from urllib.parse import unquote

from provisa_dagster.catalogs.collibra import vocabulary as words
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

_OUR_TAG = "provisa_tag_"


class CollibraView(CatalogView):
    def __init__(self, place):
        super().__init__(place)
        catalog = place.catalog
        self._endpoint = catalog["endpoint"].rstrip("/").removesuffix("/rest/2.0")
        self._http = observer(f"{self._endpoint}/rest/2.0")
        self._made = []

    def prepare(self, model):
        for address in (each for table in model["tables"] for each in table.get("owners", ())):
            self.call("GET", "/users/current")  # signs in
            if self._http.get(f"/users/email/{address}").status_code == 404:
                self.add_user(address.partition("@")[0])

    def close(self):
        for path in reversed(self._made):
            self._http.delete(path)
        self._http.close()

    # The API.

    def call(self, method, path, body=None, **query):
        response = self._http.request(method, path, json=body, params=query)
        if response.status_code == 401:
            self._sign_in()
            response = self._http.request(method, path, json=body, params=query)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def _sign_in(self):
        catalog = self.place.catalog
        token = catalog.get("token") or catalog.get("api_key")
        if catalog.get("auth_mode") == "basic":
            self._http.auth = (catalog["username"], token)
            return
        if catalog.get("auth_mode") == "oauth":
            form = {key: catalog[key] for key in ("client_id", "client_secret")}
            form["grant_type"] = "client_credentials"
            answer = self._http.post(f"{self._endpoint}/rest/oauth/v2/token", data=form)
            token = answer.json()["access_token"]
        self._http.headers["Authorization"] = f"Bearer {token}"

    def listed(self, path, **query):
        rows = []
        while True:
            page = self.call("GET", path, offset=len(rows), limit=1000, **query)["results"]
            rows += page
            if len(page) < 1000:
                return rows

    def named(self, path, name, **query):
        return next(iter(self.listed(path, name=name, nameMatchMode="EXACT", **query)), None)

    @cached_property
    def _vocabulary(self):
        listed = {family: self.listed(family.value) for family in words.Family}
        return words.Vocabulary(listed, self.place.catalog.get("types", {}))

    def id_of(self, word):
        return self._vocabulary.id_of(word)

    def _in_community(self, path, **query):
        community = self.named("/communities", self.place.namespace)
        return self.listed(path, communityId=community["id"], **query) if community else []

    def assets(self, *types):
        """The live ones, by id."""
        type_ids, retired = set(map(self.id_of, types)), self.id_of(words.RETIRED)
        return {
            asset["id"]: asset
            for asset in self._in_community("/assets")
            if asset["type"]["id"] in type_ids and asset["status"]["id"] != retired
        }

    def asset(self, name):
        """Live or retired, by its full name in Collibra."""
        (found,) = self._in_community("/assets", name=name, nameMatchMode="EXACT")
        return found

    def domain(self, name):
        return next(iter(self._in_community("/domains", name=name, nameMatchMode="EXACT")), None)

    def values(self, attribute_type):
        """Every text of this type, by the id of its asset."""
        values = defaultdict(list)
        for row in self.listed("/attributes", typeIds=self.id_of(attribute_type)):
            text = row["value"]
            if self._vocabulary.is_html(attribute_type):
                text = html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"<br ?/?>", "\n", text)))
            values[row["asset"]["id"]].append(text)
        return values

    def pairs(self, relation_type, assets):
        rows = self.listed("/relations", relationTypeId=self.id_of(relation_type))
        ends = ((row["source"]["id"], row["target"]["id"]) for row in rows)
        return [(assets[a], assets[b]) for a, b in ends if a in assets and b in assets]

    def holders(self, resource):
        """Each responsibility on it as (role, user name)."""
        rows = self.listed("/responsibilities", resourceIds=resource["id"], includeInherited=False)
        users = (self.call("GET", f"/users/{row['owner']['id']}") for row in rows)
        return sorted((r["role"]["name"], u["userName"]) for r, u in zip(rows, users, strict=True))

    # What it holds.

    def tables(self):
        tables = self.assets(words.TABLE, words.VIEW)
        columns = defaultdict(list)
        for column, table in self.pairs(words.PART_OF_TABLE, tables | self.assets(words.COLUMN)):
            columns[table["id"]].append(column)
        described, typed, governed = map(
            self.values, (words.DESCRIPTION, words.DATA_TYPE, words.GOVERNANCE)
        )
        tags = self._tags()

        def column_of(asset):
            texts = ("\n".join(values[asset["id"]]) or None for values in (typed, described))
            return Column(_parts(asset)[3], *texts, tuple(tags[asset["id"]]))

        def signals_of(asset):
            column = (*_parts(asset), None)[3]
            return [_signal(record, column) for record in _records(governed[asset["id"]])]

        return [
            Table(
                _table_name(table),
                table_id,
                "\n".join(described[table_id]) or None,
                tuple(map(column_of, columns[table_id])),
                tuple(s for asset in (table, *columns[table_id]) for s in signals_of(asset)),
                tuple(tags[table_id]),
                tuple(user for _, user in self.holders(table)),
            )
            for table_id, table in tables.items()
        ]

    def _tags(self):
        tags = defaultdict(list)
        for name in (row["name"] for row in self.listed("/tags")):
            if name.startswith(_OUR_TAG) or not name.startswith("provisa_"):
                for asset in self._in_community("/assets", tagNames=name):
                    tags[asset["id"]].append(name.removeprefix(_OUR_TAG))
        return tags

    def text(self):
        assets = {asset["id"]: asset for asset in self._in_community("/assets")}
        attributes = [row for row in self.listed("/attributes") if row["asset"]["id"] in assets]
        tags = [names for asset_id, names in self._tags().items() if asset_id in assets]
        readable = [self._in_community("/domains"), list(assets.values()), attributes, tags]
        return json.dumps(readable, ensure_ascii=False)

    def lineage(self):
        return [
            Edge(_table_name(source), _parts(source)[3], _table_name(target), _parts(target)[3])
            for source, target in self.pairs(words.FEEDS, self.assets(words.COLUMN))
        ]

    def relationships(self):
        values = self.values(words.RELATIONSHIPS)
        return [
            Relationship(_table_name(table), record["target"])
            for table_id, table in self.assets(words.TABLE, words.VIEW).items()
            for record in _records(values[table_id])
        ]

    def terms(self):
        return [unquote(term["name"]) for term in self.assets(words.TERM).values()]

    def products(self):
        assets = self.assets(words.PRODUCT, words.PORT, words.TABLE, words.VIEW)
        tables = self.pairs(words.IMPLEMENTED_AS, assets)
        ports = self.pairs(words.EXPOSES, assets)
        return [
            Product(
                unquote(product["name"]),
                frozenset(_table_name(table) for port, table in tables if (product, port) in ports),
            )
            for product in self.assets(words.PRODUCT).values()
        ]

    # What a steward does.

    def table_asset(self, table):
        tables = self.assets(words.TABLE, words.VIEW).values()
        (found,) = (asset for asset in tables if _table_name(asset) == table)
        return found

    def add_tag(self, table, tag):
        self.call("POST", f"/assets/{self.table_asset(table)['id']}/tags", {"tagNames": [tag]})

    def remove_tag(self, table, tag):
        path = f"/assets/{self.table_asset(table)['id']}/tags"
        self.call("DELETE", path, {"tagNames": [_OUR_TAG + tag]})

    def add_user(self, name):
        return self._make("/users", {"userName": name, "emailAddress": f"{name}@example.com"})

    def add_owner(self, table, owner):
        self.assign(self.add_user(owner), words.OWNER, "Asset", self.table_asset(table))

    def assign(self, user, role, resource_type, resource):
        on = {"resourceType": resource_type, "resourceId": resource["id"]}
        self.call(
            "POST", "/responsibilities", {"roleId": self.id_of(role), "ownerId": user["id"], **on}
        )

    def add_value(self, asset, attribute_type, text):
        body = {"assetId": asset["id"], "typeId": self.id_of(attribute_type), "value": text}
        self.call("POST", "/attributes", body)

    def relate(self, source, relation_type, target):
        ends = {"sourceId": source["id"], "targetId": target["id"]}
        self.call("POST", "/relations", {"typeId": self.id_of(relation_type), **ends})

    def column_asset(self, table, column):
        columns = self.assets(words.COLUMN).values()
        (found,) = (c for c in columns if (_table_name(c), _parts(c)[3]) == (table, column))
        return found

    def tag_column(self, table, column, tag):
        path = f"/assets/{self.column_asset(table, column)['id']}/tags"
        self.call("POST", path, {"tagNames": [tag]})

    def link_term(self, table, column, term):
        self.relate(self.asset(term), words.REPRESENTS, self.column_asset(table, column))

    def edit_description(self, table, description):
        self._describe(self.table_asset(table), description)

    def edit_column_description(self, table, column, description):
        self._describe(self.column_asset(table, column), description)

    def _describe(self, asset, description):
        type_id = self.id_of(words.DESCRIPTION)
        if held := self.listed("/attributes", assetId=asset["id"], typeIds=type_id):
            self.call("PATCH", f"/attributes/{held[0]['id']}", {"value": description})
        else:
            self.add_value(asset, words.DESCRIPTION, description)

    def delete_table(self, table):
        self.call("DELETE", f"/assets/{self.table_asset(table)['id']}")

    def create_unmarked(self, table, description):
        namespace = self.place.namespace
        community = self.named("/communities", namespace) or self._make(
            "/communities", {"name": namespace}
        )
        place = {"communityId": community["id"], "typeId": self.id_of(words.DICTIONARY)}
        domain = self.domain("sales tables") or self._make(
            "/domains", {"name": "sales tables", **place}
        )
        body = {"name": table.replace(".", ">"), "domainId": domain["id"]}
        asset = self._make("/assets", {**body, "typeId": self.id_of(words.TABLE)})
        self.add_value(asset, words.DESCRIPTION, description)

    def _make(self, path, body):
        row = self.call("POST", path, body)
        self._made.append(f"{path}/{row['id']}")
        return row


def _parts(asset):
    parts = asset["name"].split(">")
    parts[3:] = [column.removesuffix("(column)") for column in parts[3:]]
    return list(map(unquote, parts))


def _table_name(asset):
    return ".".join(_parts(asset)[:3])


def _records(texts):
    return [json.loads(line) for text in texts for line in text.split("\n")]


def _signal(record, column):
    roles = (frozenset(record[key]) for key in ("restrictedRoles", "exemptRoles"))
    return Signal(record["signal"], record["ruleId"], *roles, column)
