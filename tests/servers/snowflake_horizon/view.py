"""An account as its users see it: what the shares of one org offer."""

import hashlib
import json
import re
import uuid
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.servers.snowflake_horizon.fake import LOGIN, QUERY
from tests.servers.snowflake_horizon.grammar import Statement, shown
from tests.servers.view import CatalogView, Column, Product, Signal, Table, observer

_IN_PLACE = ("parquet", "csv", "iceberg", "delta_lake")
_FACT = re.compile(
    r"^Governance: (\w+) by rule (.+); restricts (.+); exempts (.+)\.$", re.MULTILINE
)
_FACTS = re.compile(r"(?:^|\n\n)Governance: .*", re.DOTALL)
_STEWARDS_TAGS = "STEWARDS"


def text(value):
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"


def replica_name(table):
    name = f"{table['source_id']}__{table.get('schema', 'default')}__{table['table']}".encode()
    if len(name) > 63:
        name = name[:45] + b"__" + hashlib.sha256(name).hexdigest()[:16].encode()
    return name.decode(errors="ignore")


class SnowflakeView(CatalogView):
    def __init__(self, place):
        super().__init__(place)
        url = urlsplit(place.settings["federation_engine_url"])
        scheme = "http" if url.hostname == "127.0.0.1" else "https"
        self._http = observer(f"{scheme}://{url.netloc.rpartition('@')[2]}")
        user = {"LOGIN_NAME": unquote(url.username), "PASSWORD": unquote(url.password)}
        user["ACCOUNT_NAME"] = url.hostname.partition(".")[0]
        token = self._http.post(LOGIN, json={"data": user}).json()["data"]["token"]
        self._http.headers["Authorization"] = f'Snowflake Token="{token}"'
        self.database = url.path.split("/")[1].upper()
        self._prefix = f"{place.namespace.upper().replace('-', '_')}_"

    def sql(self, statement, *, may_fail=False):
        sent = {"params": {"requestId": str(uuid.uuid4())}, "json": {"sqlText": statement}}
        answer = self._http.post(QUERY, **sent).json()
        assert answer["success"] or may_fail, answer["message"]
        names = [column["name"].lower() for column in answer["data"].get("rowtype", ())]
        return [dict(zip(names, row, strict=True)) for row in answer["data"].get("rowset", ())]

    def name(self, *parts):
        return shown((self.database, *parts))

    def prepare(self, model):
        """Lands each table as the engine would, unless it is there with the same columns."""
        self._model, home = model, f"org_{self.place.org}"
        types = {source["id"]: source["type"] for source in model["sources"]}
        for table in model["tables"]:
            columns = [column["name"] for column in table.get("columns", ())]
            if "view_sql" in table and table.get("materialize"):
                self._land(f"{home}_mv_cache", f"mv_{table['table']}", columns)
            elif types.get(table["source_id"]) in _IN_PLACE:
                self._land(table["schema"], table["table"], columns)
            elif "view_sql" not in table and columns:
                self._land(f"{home}_replicas", replica_name(table), columns, f"{home}_export")

    def _land(self, schema, name, columns, exported_in=None):
        table = self.name(schema, name)
        live = self.sql(f"SHOW COLUMNS IN TABLE {table}", may_fail=True)
        if [row["column_name"] for row in live] == columns:
            return
        listed = ", ".join(shown([column]) for column in columns)
        typed = ", ".join(f"{shown([column])} VARCHAR" for column in columns)
        self.sql(f"CREATE SCHEMA IF NOT EXISTS {self.name(schema)}")
        self.sql(f"CREATE OR REPLACE TABLE {table} ({typed})")
        if exported_in:
            self.sql(f"CREATE SCHEMA IF NOT EXISTS {self.name(exported_in)}")
            view = self.name(exported_in, name)
            self.sql(f"CREATE OR REPLACE VIEW {view} ({listed}) AS SELECT {listed} FROM {table}")

    def close(self):
        self._http.close()

    def tables(self):
        """Those that a share offers, and those that somebody else made in one of our schemas."""
        shared = {name for share in self._listed("SHARES") for name in self.shared(share["name"])}
        return [
            self._table(name, view)
            for name, view in self._views().items()
            if name in shared or "provisa-dagster" not in view["text"]
        ]

    def products(self):
        names = {name: _table_of(view) for name, view in self._views().items()}
        return [
            Product(
                json.loads(share["comment"].rpartition("provisa-dagster: ")[2])["product"],
                frozenset(names[name] for name in self.shared(share["name"])),
            )
            for share in self._listed("SHARES")
        ]

    def text(self):
        found = [*self._schemas(), *self._views().values(), *self._listed("SHARES")]
        for name in self._views():
            found += self.sql(f"SHOW COLUMNS IN VIEW {name}")
        for listing in self._listed("LISTINGS"):
            for revision in ("DRAFT", "PUBLISHED"):
                describe = f"DESCRIBE LISTING {shown([listing['name']])} REVISION = {revision}"
                found += self.sql(describe, may_fail=True)
        return "\n".join(str(value) for row in found for value in row.values())

    def shared(self, share):
        grants = self.sql(f"SHOW GRANTS TO SHARE {shown([share])}")
        return sorted(row["name"] for row in grants if row["privilege"] == "SELECT")

    def add_tag(self, table, tag):
        self.sql(f"CREATE SCHEMA IF NOT EXISTS {self.name(_STEWARDS_TAGS)}")
        self.sql(f"CREATE TAG IF NOT EXISTS {self.name(_STEWARDS_TAGS, tag)}")
        self.sql(f"ALTER VIEW {self._place(table)} SET TAG {self.name(_STEWARDS_TAGS, tag)} = 'y'")

    def edit_description(self, table, description):
        self.sql(f"COMMENT ON VIEW {self._place(table)} IS {text(description)}")

    def edit_column_description(self, table, column, description):
        self.sql(
            f"ALTER VIEW {self._place(table)} "
            f"ALTER COLUMN {shown([column])} COMMENT {text(description)}"
        )

    def tag_column(self, table, column, tag, value="y"):
        self.sql(f"CREATE SCHEMA IF NOT EXISTS {self.name(_STEWARDS_TAGS)}")
        self.sql(f"CREATE TAG IF NOT EXISTS {self.name(_STEWARDS_TAGS, tag)}")
        setting = f"SET TAG {self.name(_STEWARDS_TAGS, tag)} = {text(value)}"
        self.sql(f"ALTER VIEW {self._place(table)} MODIFY COLUMN {shown([column])} {setting}")

    def delete_table(self, table):
        self.sql(f"DROP VIEW IF EXISTS {self._place(table)}")

    def create_unmarked(self, table, description):
        """In a schema that an earlier publish left."""
        stated = self._model.table(table)
        schema = f"{self._prefix}{stated['product_id'].upper()}"
        mark = {"namespace": self.place.namespace, "org": self.place.org}
        mark = json.dumps(mark | {"product": stated["product_id"]})
        comment = text(f"Published by provisa-dagster: {mark}")
        self.sql(f"CREATE SCHEMA {self.name(schema)} COMMENT = {comment}")
        source = self.name(f"org_{self.place.org}_export", replica_name(stated))
        self.sql(
            f'CREATE VIEW {self.name(schema, stated["table"])} ("id") '
            f'COMMENT = {text(description)} AS SELECT "id" FROM {source}'
        )

    def _listed(self, things):
        return [row for row in self.sql(f"SHOW {things}") if row["name"].startswith(self._prefix)]

    def _schemas(self):
        return self._listed(f"SCHEMAS IN DATABASE {self.name()}")

    def _views(self):
        return {
            self.name(schema["name"], view["name"]): view
            for schema in self._schemas()
            for view in self.sql(f"SHOW VIEWS IN SCHEMA {self.name(schema['name'])}")
        }

    def _place(self, table):
        (name,) = (name for name, view in self._views().items() if _table_of(view) == table)
        return name

    def _table(self, name, view):
        columns = self.sql(f"SHOW COLUMNS IN VIEW {name}")
        comments = {None: view["comment"]} | {c["column_name"]: c["comment"] for c in columns}
        described = {on: _FACTS.sub("", comment) or None for on, comment in comments.items()}
        references = f"{self.name()}.INFORMATION_SCHEMA.TAG_REFERENCES({text(name)}, 'TABLE')"
        return Table(
            _table_of(view),
            description=described.pop(None),
            columns=tuple(Column(each, description=words) for each, words in described.items()),
            signals=tuple(
                Signal(kind, rule, _roles(restricted), _roles(exempt), on)
                for on, comment in comments.items()
                for kind, rule, restricted, exempt in _FACT.findall(comment)
            ),
            tags=tuple(row["tag_name"] for row in self.sql(f"SELECT * FROM TABLE({references})")),
        )


def _table_of(view):
    if marks := re.findall(r"/\* provisa-dagster (\S+) \*/", view["text"]):
        return dict(parse_qsl(marks[-1]))["table"]
    parsed = Statement(view["text"])
    return parsed.value(parsed.shape.split()[-1]).replace("__", ".")


def _roles(listed):
    return frozenset(() if listed == "no role" else listed.split(", "))
