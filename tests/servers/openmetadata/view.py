"""OpenMetadata as its users see it, through its REST API."""

import html
import json
import re
from datetime import UTC, datetime
from urllib.parse import unquote

from tests.servers.openmetadata.account import Account
from tests.servers.openmetadata.rules import linked, quoted
from tests.servers.view import (
    Assertion,
    CatalogView,
    Column,
    Edge,
    Product,
    Relationship,
    Run,
    Signal,
    Table,
)

TABLE_FIELDS = "columns,tags,owners,domains,dataProducts,extension,tableConstraints"
_RESERVED = {"colon": "::", "arrow": ">", "quote": '"', "reserved": "__reserved__"}
_GROUPS = ("Classes", "Properties", "Concepts")


def parts(fqn):
    """The names in an FQN, as the model spells them."""
    names = (name.strip('"') for name in re.findall(r'"[^"]*"|[^.]+', fqn))
    return [re.sub(r"__reserved__([a-z]+)__", lambda x: _RESERVED[x[1]], name) for name in names]


def shown_text(entity):
    text = entity.get("description")
    return html.unescape(text.replace("<!-- -->", "")) if text else None


class OpenMetadataView(CatalogView):
    def __init__(self, place):
        super().__init__(place)
        catalog = place.catalog
        trust = {"verify": catalog["ca_bundle"]} if "ca_bundle" in catalog else {}
        token = catalog.get("token") or catalog["api_key"]
        self.api = Account(catalog["endpoint"], token, **trust)

    def close(self):
        self.api.http.close()

    def tables(self):
        return [self._table(table) for table in self._tables()]

    def text(self):
        tables = self._tables(include="all")
        held = [*tables, *(x for t in tables if not t["deleted"] for x in self.api.upstream(t))]
        for route, fields in (
            ("services/databaseServices", "tags"),
            ("databases", ""),
            ("databaseSchemas", ""),
            ("domains", "owners"),
            ("dataProducts", "owners,domains,tags"),
            ("classifications", ""),
            ("tags", ""),
            ("glossaries", ""),
            ("glossaryTerms", "relatedTerms,extension"),
            ("dataContracts", ""),
            ("dataQuality/testDefinitions", ""),
            ("dataQuality/testCases", "testDefinition"),
        ):
            held += self._ours(route, fields=fields, include="all")
        # A change description is the difference from a past version.
        current = [{k: v for k, v in x.items() if "hangeDescription" not in k} for x in held]
        return unquote(html.unescape(json.dumps(current, ensure_ascii=False)))

    def lineage(self):
        return [
            Edge(*_column_at(source), *_column_at(entry["toColumn"]))
            for table in self._tables()
            for details in self.api.upstream(table)
            for entry in details.get("columnsLineage", ())
            for source in entry["fromColumns"]
        ]

    def relationships(self):
        return [
            Relationship(_name(table), each.get("target"))
            for table in self._tables()
            for each in _property(table, "provisaRelationships", [])
        ]

    def terms(self):
        terms = self._ours("glossaryTerms")
        return [term["displayName"] for term in terms if term["name"] not in _GROUPS]

    def products(self):
        held = [(_name(t), x["id"]) for t in self._tables() for x in t.get("dataProducts", ())]
        return [
            Product(
                product["name"].removeprefix(f"{self.place.namespace}_"),
                frozenset(name for name, product_id in held if product_id == product["id"]),
            )
            for product in self._ours("dataProducts")
        ]

    def contracts(self):
        contracts = self._ours("dataContracts")
        return [self.api.call("GET", f"dataContracts/{each['id']}/odcs") for each in contracts]

    def add_tag(self, table, tag):
        self.api.label(self.entity(table), "", self.api.new_tag(tag))

    def add_owner(self, table, owner):
        user = self.api.put("users", name=owner, email=f"{owner}@example.com")
        entity = self.entity(table)
        held = [each for each in entity["owners"] if not each.get("inherited")]
        self.api.patch("tables", entity, "/owners", [*held, {"id": user["id"], "type": "user"}])

    def edit_description(self, table, description):
        self.api.patch("tables", self.entity(table), "/description", description)

    def edit_column_description(self, table, column, description):
        entity, path = self._column(table, column)
        self.api.patch("tables", entity, f"{path}/description", description)

    def tag_column(self, table, column, tag):
        self.api.label(*self._column(table, column), self.api.new_tag(tag))

    def untag_column(self, table, column, tag):
        entity, path = self._column(table, column)
        labels = entity["columns"][int(path.rpartition("/")[2])]["tags"]
        index = [label["tagFQN"] for label in labels].index(self.api.new_tag(tag))
        self.api.patch("tables", entity, f"{path}/tags/{index}", op="remove")

    def link_term(self, table, column, term):
        (found,) = (x for x in self._ours("glossaryTerms") if x.get("displayName") == term)
        self.api.label(*self._column(table, column), found["fullyQualifiedName"], "Glossary")

    def _column(self, table, column):
        entity = self.entity(table)
        return entity, f"/columns/{[each['name'] for each in entity['columns']].index(column)}"

    def assertions(self):
        found = []
        for case in self._ours("dataQuality/testCases"):
            table, column = linked(case["entityLink"])
            runs = tuple(sorted(map(_run, self.api.results(case))))
            place = ".".join(parts(table)[1:]), column and parts(column)[0]
            found.append(Assertion(*place, case["displayName"], case["id"], runs))
        return found

    def remove_tag(self, table, tag):
        entity = self.entity(table)
        index = [parts(label["tagFQN"])[-1] for label in entity["tags"]].index(tag)
        self.api.patch("tables", entity, f"/tags/{index}", op="remove")

    def delete_table(self, table):
        self.api.call("DELETE", f"tables/{self.entity(table)['id']}", params={"recursive": True})

    def create_unmarked(self, table, description):
        source, schema, name = table.split(".")
        schema = self.api.new_schema(f"{self.place.namespace}_{source}", source, schema)
        columns = [{"name": "theirs", "dataType": "INT"}]
        self.api.put(
            "tables", name=name, databaseSchema=schema, description=description, columns=columns
        )

    def entity(self, table):
        source, *rest = table.split(".", 2)
        fqn = ".".join(map(quoted, (f"{self.place.namespace}_{source}", source, *rest)))
        return self.api.get("tables", fqn, TABLE_FIELDS)

    def _ours(self, route, **query):
        prefixes = (f"{self.place.namespace}_", f"provisa_{self.place.namespace}")
        listed = self.api.listed(route, **query)
        return [x for x in listed if parts(x["fullyQualifiedName"])[0].startswith(prefixes)]

    def _tables(self, **query):
        return [
            table
            for database in self._ours("databases", **query)
            for table in self.api.listed(
                "tables", database=database["fullyQualifiedName"], fields=TABLE_FIELDS, **query
            )
        ]

    def _table(self, table):
        columns = {parts(quoted(column["name"]))[0]: column for column in table["columns"]}
        stated = _property(table, "provisaGovernance", {}).get("signals", ())
        labelled = {
            (name, signal)
            for name, holder in {None: table, **columns}.items()
            for signal in self._labels(holder, signals=True)
        }
        assert labelled == {(each.get("column"), each["signal"]) for each in stated}
        return Table(
            _name(table),
            table["id"],
            shown_text(table),
            tuple(
                Column(name, column["dataTypeDisplay"], shown_text(column), self._labels(column))
                for name, column in columns.items()
            ),
            tuple(
                Signal(
                    each["signal"],
                    each["ruleId"],
                    frozenset(each["restrictedRoles"]),
                    frozenset(each["exemptRoles"]),
                    each.get("column"),
                )
                for each in stated
            ),
            self._labels(table),
            tuple(each["name"] for each in table["owners"] if not each.get("inherited")),
        )

    def _labels(self, holder, signals=False):
        tags = (parts(x["tagFQN"]) for x in holder.get("tags", ()) if x["source"] != "Glossary")
        return tuple(x[-1] for x in tags if (x[0] == f"{self.place.namespace}_signals") == signals)


def _name(table):
    return ".".join(parts(table["fullyQualifiedName"])[1:])


def _run(result):
    metric = next((float(each["value"]) for each in result["testResultValue"]), None)
    at = datetime.fromtimestamp(result["timestamp"] / 1000, UTC)
    link = result["result"].partition(" ")[2] or None
    return Run(at, result["testCaseStatus"] == "Success", metric, link)


def _column_at(fqn):
    *table, column = parts(fqn)[1:]
    return ".".join(table), column


def _property(table, name, default):
    text = (table.get("extension") or {}).get(name)
    return json.loads(text) if text else default
