"""An org's product datasets and listings, as Google's APIs show them."""

import hashlib
import json
import re
from urllib.parse import parse_qsl, quote, urlsplit

from provisa_dagster.catalogs.google.labels import held, holding
from tests.servers.analytics_hub.grammar import parse_query
from tests.servers.analytics_hub.rules import COLUMN_NAME, TABLE_NAME
from tests.servers.google.observer import google_observer
from tests.servers.view import CatalogView, Column, Product, Signal, Table

MARK, OURS = "provisa-dagster-", "provisa_governance_"
_FACT = re.compile(r"(?m)^Governance: (\w+) by rule (.*); restricts (.*); exempts (.*)\.$")
_IN_PLACE = ("parquet", "csv", "iceberg", "delta_lake", "bigquery")
_TYPES = {"bigint": "INTEGER", "integer": "INTEGER", "double": "FLOAT"}


class AnalyticsHubView(CatalogView):
    def __init__(self, place):
        super().__init__(place)
        url, catalog = urlsplit(place.settings["federation_engine_url"]), place.catalog
        self.project, self.location = url.hostname, dict(parse_qsl(url.query))["location"]
        datasets = f"{catalog['bigquery_endpoint']}/bigquery/v2/projects/{self.project}"
        self._http = google_observer(datasets, catalog)
        here = f"projects/{self.project}/locations/{self.location}"
        self.exchanges = f"{catalog['endpoint']}/v1/{here}/dataExchanges"

    def close(self):
        self._http.close()

    def send(self, method, path, body=None, **query):
        answer = self._http.request(method, path, json=body, params=query)
        if method == "GET" and answer.status_code == 404:
            return None
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def _list(self, path, **query):
        page = self.send("GET", path, **query) or {}
        token = page.get("nextPageToken")
        rest = self._list(path, pageToken=token) if token else []
        return page.get(path.rpartition("/")[2], []) + rest

    # What the engine would have landed.

    def landed_at(self, model, table):
        """The dataset and the name of the table that holds its rows."""
        source = next((s for s in model["sources"] if s["id"] == table["source_id"]), {})
        schema, home = table.get("schema", "default"), f"org_{self.place.org}"
        if "view_sql" in table:
            return (
                (f"{home}_mv_cache", f"mv_{table['table']}") if table.get("materialize") else None
            )
        if source["type"] in _IN_PLACE:
            return schema, table["table"]
        name = f"{table['source_id']}__{schema}__{table['table']}".encode()
        if len(name) > 63:
            name = name[:45] + b"__" + hashlib.sha256(name).hexdigest()[:16].encode()
        return f"{home}_replicas", name.decode(errors="ignore")

    def prepare(self, model):
        exports = self._dataset(f"org_{self.place.org}_export")["datasetReference"]
        authorized = {"dataset": {"dataset": exports, "targetTypes": ["VIEWS"]}}
        replicas = self._dataset(f"org_{self.place.org}_replicas", access=[authorized])
        for table in model["tables"]:
            at = self.landed_at(model, table)
            if not (at and TABLE_NAME.fullmatch(at[1])):
                continue
            fields = [
                {"name": each["name"], "type": _TYPES.get(each.get("data_type"), "STRING")}
                for each in table["columns"]
                if COLUMN_NAME.fullmatch(each["name"])
            ]
            if self._land(*at, fields) and at[0] == replicas["datasetReference"]["datasetId"]:
                self._land(exports["datasetId"], at[1], fields)

    def _dataset(self, name, **more):
        body = {"datasetReference": self._reference(name), "location": self.location, **more}
        live = self.send("GET", f"datasets/{name}", accessPolicyVersion=3)
        return live or self.send("POST", "datasets", body)

    def _reference(self, dataset, **more):
        return {"projectId": self.project, "datasetId": dataset, **more}

    def _land(self, dataset, name, fields):
        live = self.send("GET", path_of(dataset, name))
        if live and [f["name"] for f in live["schema"]["fields"]] == [f["name"] for f in fields]:
            return False
        if live:
            self.send("DELETE", path_of(dataset, name))
        self._dataset(dataset)
        return self.create(dataset, name, schema={"fields": fields})

    def create(self, dataset, name, **body):
        reference = self._reference(dataset, tableId=name)
        return self.send(
            "POST", f"datasets/{dataset}/tables", {"tableReference": reference, **body}
        )

    # What is held.

    def datasets(self):
        names = [each["datasetReference"]["datasetId"] for each in self._list("datasets")]
        ours = [name for name in names if name.startswith(f"{self.place.namespace}_")]
        return {name: self.send("GET", f"datasets/{name}") for name in ours}

    def views(self, dataset):
        listed = self._list(f"datasets/{dataset}/tables")
        return [self.send("GET", _path(each)) for each in listed]

    def listings(self, exchange=None):
        listed = self._list(f"{self.exchanges}/{exchange or self.place.namespace}/listings")
        return {each["name"].rpartition("/")[2]: each for each in listed}

    def _all_views(self):
        return [view for dataset in self.datasets() for view in self.views(dataset)]

    def tables(self):
        return list(map(_table, self._all_views()))

    def products(self):
        return [
            Product(_fact(dataset, "product"), frozenset(map(_model_name, self.views(name))))
            for name, dataset in self.datasets().items()
        ]

    def text(self):
        return json.dumps([self.datasets(), self._all_views(), self.listings()], ensure_ascii=False)

    def view_of(self, table):
        (found,) = (_path(view) for view in self._all_views() if _model_name(view) == table)
        return found

    # What a steward does.

    def add_tag(self, table, tag):
        self.send("PATCH", self.view_of(table), {"labels": {tag: ""}})

    def remove_tag(self, table, tag):
        self.send("PATCH", self.view_of(table), {"labels": {OURS + tag: None}})

    def edit_description(self, table, description):
        self.send("PATCH", self.view_of(table), {"description": description})

    def edit_column_description(self, table, column, description):
        (view,) = (each for each in self._all_views() if _model_name(each) == table)
        fields = [
            field | {"description": description} if field["name"] == column else field
            for field in view["schema"]["fields"]
        ]
        self.send("PATCH", _path(view), {"schema": {"fields": fields}})

    def delete_table(self, table):
        self.send("DELETE", self.view_of(table))

    def create_unmarked(self, table, description):
        """In the dataset that an earlier publish of the shop's `outlets` would have left."""
        place, labels = self.place, {}
        for name, text in (
            ("org", place.org),
            ("namespace", place.namespace),
            ("product", "outlets"),
        ):
            labels |= holding(MARK + name, text)
        self._dataset(dataset := f"{place.namespace}_outlets", labels=labels)
        source = f"`{self.project}`.`org_{place.org}_export`.`{table.replace('.', '__')}`"
        view = {"query": f"SELECT `id` FROM {source}", "useLegacySql": False}
        self.create(dataset, table.rpartition(".")[2], view=view, description=description)


def path_of(dataset, name):
    return f"datasets/{dataset}/tables/{quote(name, safe='')}"


def _path(table):
    return path_of(table["tableReference"]["datasetId"], table["tableReference"]["tableId"])


def _fact(resource, name):
    return held(resource.get("labels", {}), MARK + name)


def _model_name(view):
    return _fact(view, "table") or parse_query(view["view"]["query"])[1][2].replace("__", ".")


def _table(view):
    fields = {field["name"]: field for field in view["schema"]["fields"]}
    return Table(
        _model_name(view),
        view["id"],
        _description(view),
        tuple(Column(name, None, _description(field)) for name, field in fields.items()),
        tuple(
            Signal(kind, rule, _roles(restricted), _roles(exempt), column)
            for column, holder in {None: view, **fields}.items()
            for kind, rule, restricted, exempt in _FACT.findall(holder.get("description", ""))
        ),
        tuple(key.removeprefix(OURS) for key in view.get("labels", ()) if not key.startswith(MARK)),
    )


def _description(holder):
    return re.sub(r"(?s)(\A|\n\n)Governance: .*", "", holder.get("description", "")) or None


def _roles(listed):
    return frozenset(listed.split(", ")) - {"no role"}
