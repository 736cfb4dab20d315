"""An org's product schemas, as Unity Catalog's API and information schema show them."""

import hashlib
import json
import re
from urllib.parse import parse_qsl, quote, urlsplit

from tests.servers.unity_catalog.fake import STATEMENTS, UNITY
from tests.servers.view import CatalogView, Column, Product, Signal, Table, observer

MARK = "provisa_dagster.mark"
OURS = "provisa_governance_"
_SIGNALS = ("masked", "rls_restricted", "visibility_restricted")
_FACT = re.compile(
    r"^Governance: (\w+) by rule (.*); restricts (.*); exempts (.*)\.$", re.MULTILINE
)
_IN_PLACE = {"parquet": "PARQUET", "csv": "CSV", "iceberg": "ICEBERG", "delta_lake": "DELTA"}


def ticked(*parts):
    return ".".join("`{}`".format(part.replace("`", "``")) for part in ".".join(parts).split("."))


def _string(text):
    return "'{}'".format(re.sub(r"([\\'$])", r"\\\1", text))


class UnityView(CatalogView):
    def __init__(self, place):
        super().__init__(place)
        url = urlsplit(place.settings["federation_engine_url"])
        options = dict(parse_qsl(url.query))
        self.catalog = options.get("catalog", "main")
        self._warehouse = options["http_path"].rpartition("/")[2]
        scheme = "http" if url.hostname == "127.0.0.1" else "https"
        headers = {"Authorization": f"Bearer {url.password}"}
        self._http = observer(f"{scheme}://{url.netloc.rpartition('@')[2]}", headers=headers)

    def close(self):
        self._http.close()

    def sql(self, statement):
        body = {"statement": statement, "warehouse_id": self._warehouse, "wait_timeout": "50s"}
        answer = self._http.post(STATEMENTS, json=body).raise_for_status().json()
        assert answer["status"]["state"] == "SUCCEEDED", answer["status"]
        chunk = answer.get("result", {})
        rows = chunk.get("data_array", [])
        while "next_chunk_index" in chunk:
            path = (
                f"{STATEMENTS}/{answer['statement_id']}/result/chunks/{chunk['next_chunk_index']}"
            )
            chunk = self._http.get(path).raise_for_status().json()
            rows += chunk["data_array"]
        return rows

    def get(self, collection, name, **query):
        answer = self._http.get(f"{UNITY}/{collection}/{quote(name, safe='')}", params=query)
        return None if answer.status_code == 404 else answer.raise_for_status().json()

    def _list(self, collection, **query):
        page = self._http.get(f"{UNITY}/{collection}", params=query).raise_for_status().json()
        token = page.get("next_page_token")
        rest = self._list(collection, **query | {"page_token": token}) if token else []
        return page.get(collection, []) + rest

    # What the engine would have landed.

    def landed_name(self, model, table):
        source = next((s for s in model["sources"] if s["id"] == table["source_id"]), {})
        schema, home = table.get("schema", "default"), f"{self.catalog}.org_{self.place.org}"
        if "view_sql" in table:
            return f"{home}_mv_cache.mv_{table['table']}" if table.get("materialize") else None
        if source["type"] in _IN_PLACE:
            return f"{source['id'].replace('-', '_')}.{schema}.{table['table']}"
        name = f"{table['source_id']}__{schema}__{table['table']}".encode()
        if len(name) > 63:
            name = name[:45] + b"__" + hashlib.sha256(name).hexdigest()[:16].encode()
        return f"{home}_replicas.{name.decode(errors='ignore')}"

    def prepare(self, model):
        formats = {source["id"]: _IN_PLACE.get(source["type"]) for source in model["sources"]}
        for table in model["tables"]:
            name = self.landed_name(model, table)
            if name and re.fullmatch(r"([^ ./]+\.){2}[^ ./]+", name):
                self._land(name, table["columns"], formats.get(table["source_id"]) or "DELTA")

    def _land(self, name, columns, stored_as):
        live = self.get("tables", name)
        if live and [c["name"] for c in live["columns"]] == [c["name"] for c in columns]:
            return
        typed = ", ".join(
            "`{}` {}".format(c["name"].replace("`", "``"), _type(c.get("data_type")))
            for c in columns
        )
        self.sql(f"CREATE SCHEMA IF NOT EXISTS {ticked(name.rpartition('.')[0])}")
        if live:
            self.sql(f"DROP TABLE IF EXISTS {ticked(name)}")
        self.sql(f"CREATE TABLE {ticked(name)} ({typed}) USING {stored_as}")

    # What is held.

    def schemas(self):
        return self._in_namespace(self._list("schemas", catalog_name=self.catalog))

    def shares(self):
        names = [share["name"] for share in self._in_namespace(self._list("shares"))]
        return [self.get("shares", name, include_shared_data="true") for name in names]

    def _in_namespace(self, found):
        return [each for each in found if each["name"].startswith(f"{self.place.namespace}_")]

    def tags(self, schema):
        """By table and column, each None for what holds it, the tags with their values."""
        found = {}
        for relation, place in (
            ("schema_tags", []),
            ("table_tags", ["table_name"]),
            ("column_tags", ["table_name", "column_name"]),
        ):
            columns = ", ".join(["tag_name", "tag_value", *place])
            source = ticked(self.catalog, "information_schema", relation)
            query = f"SELECT {columns} FROM {source} WHERE schema_name = {_string(schema)}"
            for key, value, *holder in self.sql(query):
                found.setdefault((*holder, None, None)[:2], {})[key] = value
        return found

    def _views(self, schema):
        return self._list("tables", catalog_name=self.catalog, schema_name=schema["name"])

    def tables(self):
        return [
            _table(view, tags)
            for schema in self.schemas()
            for tags in [self.tags(schema["name"])]
            for view in self._views(schema)
        ]

    def products(self):
        return [
            Product(_mark(schema)["product"], frozenset(map(_model_name, self._views(schema))))
            for schema in self.schemas()
        ]

    def text(self):
        held = [(s, self._views(s), list(self.tags(s["name"]).items())) for s in self.schemas()]
        return json.dumps([held, self.shares()], ensure_ascii=False)

    def view_of(self, table):
        views = (view for schema in self.schemas() for view in self._views(schema))
        (found,) = (view["full_name"] for view in views if _model_name(view) == table)
        return found

    # What a steward does.

    def add_tag(self, table, tag):
        self.sql(f"ALTER VIEW {ticked(self.view_of(table))} SET TAGS ({_string(tag)} = '')")

    def remove_tag(self, table, tag):
        self.sql(f"ALTER VIEW {ticked(self.view_of(table))} UNSET TAGS ({_string(OURS + tag)})")

    def edit_description(self, table, description):
        self.sql(f"COMMENT ON TABLE {ticked(self.view_of(table))} IS {_string(description)}")

    def edit_column_description(self, table, column, description):
        place = f"{ticked(self.view_of(table))}.{ticked(column)}"
        self.sql(f"COMMENT ON COLUMN {place} IS {_string(description)}")

    def tag_column(self, table, column, tag, value=""):
        place = f"{ticked(self.view_of(table))} ALTER COLUMN {ticked(column)}"
        self.sql(f"ALTER TABLE {place} SET TAGS ({_string(tag)} = {_string(value)})")

    def delete_table(self, table):
        view = self.view_of(table)
        for share in self.shares():
            if {"name": view} in share["objects"]:
                self.sql(f"ALTER SHARE {ticked(share['name'])} REMOVE VIEW {ticked(view)}")
        self.sql(f"DROP VIEW IF EXISTS {ticked(view)}")

    def create_unmarked(self, table, description):
        """In the schema that an earlier publish of the shop's `outlets` would have left."""
        place = self.place
        schema = ticked(self.catalog, f"{place.namespace}_outlets")
        mark = {"catalog": self.catalog, "org": place.org, "namespace": place.namespace}
        marking = f"('{MARK}' = {_string(json.dumps(mark | {'product': 'outlets'}))})"
        source = ticked(self.catalog, f"org_{place.org}_replicas", table.replace(".", "__"))
        self.sql(f"CREATE SCHEMA {schema} WITH DBPROPERTIES {marking}")
        self.sql(
            f"CREATE VIEW {schema}.{ticked(table.rpartition('.')[2])} (id) "
            f"COMMENT {_string(description)} AS SELECT id FROM {source}"
        )


def _type(stated):
    return "bigint" if stated in ("bigint", "integer") else "string"


def _mark(holder):
    return json.loads(holder["properties"].get(MARK, "{}"))


def _model_name(view):
    return _mark(view).get("table") or view["view_definition"].split("`")[-2].replace("__", ".")


def _table(view, tags):
    def labels(column):
        keys = (key.removeprefix(OURS) for key in tags.get((view["name"], column), ()))
        return tuple(key for key in keys if key not in _SIGNALS)

    holders = {None: view} | {column["name"]: column for column in view["columns"]}
    return Table(
        _model_name(view),
        view["table_id"],
        _description(view),
        tuple(
            Column(each["name"], None, _description(each), labels(each["name"].lower()))
            for each in view["columns"]
        ),
        tuple(
            Signal(kind, rule, _roles(restricted), _roles(exempt), column)
            for column, holder in holders.items()
            for kind, rule, restricted, exempt in _FACT.findall(holder["comment"] or "")
        ),
        labels(None),
    )


def _description(holder):
    return re.sub(r"(\A|\n\n)Governance: .*", "", holder["comment"] or "", flags=re.DOTALL) or None


def _roles(listed):
    return frozenset(listed.split(", ")) - {"no role"}
