"""BigQuery's datasets, tables and views, and Analytics Hub's exchanges, in one project."""

import copy
import re
import uuid
from dataclasses import dataclass, field, replace

from tests.servers.analytics_hub import rules
from tests.servers.analytics_hub.grammar import parse_query
from tests.servers.analytics_hub.rules import require
from tests.servers.fake import Refusal, Response, route
from tests.servers.google.discovery import discovery
from tests.servers.google.fake import FakeGoogle, page
from tests.servers.harness import settings_for

PROJECT, NUMBER, LOCATION = "acme-data", "100000000001", "europe-west1"

_DATASETS = "/bigquery/v2/projects/{project}/datasets"
_TABLES = _DATASETS + "/{dataset}/tables"
_EXCHANGES = "/v1/projects/{project}/locations/{location}/dataExchanges"
_LISTINGS = _EXCHANGES + "/{exchange}/listings"
_DEFAULT_ACCESS = [{"role": "READER", "specialGroup": "projectReaders"}]
_IN_LISTS = ("datasetReference", "tableReference", "labels", "location", "type")


@dataclass
class State:
    datasets: dict = field(default_factory=dict)
    tables: dict = field(default_factory=dict)
    """By dataset, then by name."""
    exchanges: dict = field(default_factory=dict)
    listings: dict = field(default_factory=dict)
    """By exchange, then by id."""


class FakeBigQuery(FakeGoogle):
    def __init__(self, **options):
        super().__init__(**options)
        self.refused = None
        """A request whose method, path and body match this pattern gets a 403."""
        self.throttled = 0
        """So many PATCHes are turned away as BigQuery does at its rate limit."""
        self.before_patch = lambda resource: None
        """Another writer, who may get in between a read and a PATCH."""
        self.lands_on_demand = True
        """Until a test lands a table itself, each one that a view reads is taken to be there."""

    def empty_state(self):
        return State()

    def settings(self):
        engine = f"bigquery://{PROJECT}?location={LOCATION}"
        return settings_for(
            "analytics_hub",
            endpoint=self.url,
            bigquery_endpoint=self.url,
            google_service_account_json=self.key(),
            top_level={"federation_engine": "bigquery", "federation_engine_url": engine},
        )

    def validate(self, request):
        api = "bigquery.v2" if request.path.startswith("/bigquery/") else "analyticshub.v1"
        discovery(api).check(request)
        require(request.path.partition("projects/")[2].split("/")[0] == PROJECT, "no project", 404)

    def _fail(self, request):
        if self.refused and re.search(self.refused, f"{request.method} {request.text}", re.DOTALL):
            return self.error(403, "Access Denied")
        if request.method == "PATCH" and self.throttled > 0:
            self.throttled -= 1
            errors = [{"reason": "rateLimitExceeded"}]
            return Response(403, {"error": {"message": "Exceeded rate limits", "errors": errors}})
        return super()._fail(request)

    # Datasets.

    @route("GET", _DATASETS)
    def list_datasets(self, request, project):
        return _page(request, "datasets", self.state.datasets)

    @route("POST", _DATASETS)
    def create_dataset(self, request, project):
        self.lands_on_demand &= "labels" in request.json()
        return self._add_dataset(request.json())

    def _add_dataset(self, body):
        name = body["datasetReference"]["datasetId"]
        require(re.fullmatch(r"[A-Za-z0-9_]{1,1024}", name), f"Invalid dataset ID {name}")
        require(name not in self.state.datasets, f"Already Exists: Dataset {name}", 409)
        rules.check_notes(body)
        self.state.tables[name] = {}
        self.state.datasets[name] = _patched({"location": "US", "access": _DEFAULT_ACCESS}, body)
        return self.state.datasets[name]

    @route("GET", _DATASETS + "/{dataset}")
    def get_dataset(self, request, project, dataset):
        held = _found(self.state.datasets, dataset)
        conditional = any("condition" in entry for entry in held.get("access", ()))
        if conditional and request.query.get("accessPolicyVersion") != "3":
            raise Refusal(400, "conditional access needs accessPolicyVersion 3")
        return held

    @route("PATCH", _DATASETS + "/{dataset}")
    def patch_dataset(self, request, project, dataset):
        body, mode = request.json(), request.query.get("updateMode")
        ignored = {"UPDATE_ACL": set(body) - {"access"}, "UPDATE_METADATA": {"access"}}.get(
            mode, ()
        )
        held = self._unchanged(request, self.get_dataset(request, project, dataset))
        changed = _patched(held, {key: body[key] for key in body if key not in ignored})
        rules.check_notes(changed)
        for entry in changed.get("access", ()):
            if "dataset" in entry and entry not in held.get("access", ()):
                require("role" not in entry, "an authorized dataset takes no role")
                _found(self.state.datasets, entry["dataset"]["dataset"]["datasetId"])
        self.state.datasets[dataset] = changed
        return changed

    @route("DELETE", _DATASETS + "/{dataset}")
    def delete_dataset(self, request, project, dataset):
        in_use = _found(self.state.tables, dataset) and "deleteContents" not in request.query
        require(not in_use, f"Dataset {dataset} is still in use")
        del self.state.datasets[dataset], self.state.tables[dataset]
        return Response(204)

    def _unchanged(self, request, held):
        self.before_patch(held)
        require(request.headers.get("If-Match") in (None, held["etag"]), "Precondition failed", 412)
        return held

    # Tables and views.

    @route("GET", _TABLES)
    def list_tables(self, request, project, dataset):
        return _page(request, "tables", _found(self.state.tables, dataset))

    @route("POST", _TABLES)
    def create_table(self, request, project, dataset):
        tables, body = _found(self.state.tables, dataset), request.json()
        name = body["tableReference"]["tableId"]
        require(name not in tables, f"Already Exists: Table {name}", 409)
        made = {"id": uuid.uuid4().hex, "type": "VIEW" if "view" in body else "TABLE"}
        return self._store(dataset, name, made, body)

    @route("GET", _TABLES + "/{table}")
    def get_table(self, request, project, dataset, table):
        return _found(_found(self.state.tables, dataset), table)

    @route("PATCH", _TABLES + "/{table}")
    def patch_table(self, request, project, dataset, table):
        held = self._unchanged(request, self.get_table(request, project, dataset, table))
        body = request.json()
        require("view" not in body or "view" in held, "a table cannot become a view")
        if "schema" in body:
            rules.check_same_columns(held["schema"], body["schema"])
        return self._store(dataset, table, held, body)

    @route("DELETE", _TABLES + "/{table}")
    def delete_table(self, request, project, dataset, table):
        self.get_table(request, project, dataset, table)
        del self.state.tables[dataset][table]
        return Response(204)

    def _store(self, dataset, name, held, body):
        table = _patched(held, body)
        if "view" in body:
            require("schema" not in body, "Schema field shouldn't be used as input with a view")
            require(body["view"].get("useLegacySql") is False, "this is not legacy SQL")
            table["schema"] = {"fields": self._selected(dataset, body["view"]["query"])}
        for column in table["schema"]["fields"]:
            if column.get("description") == "":
                del column["description"]
        rules.check_table(table)
        if "tableConstraints" in body:
            rules.check_keys(table, self._referenced)
        self.state.tables[dataset][name] = table
        return table

    def _referenced(self, table):
        return _found(_found(self.state.tables, table["datasetId"]), table["tableId"])

    def _selected(self, dataset, query):
        columns, source = parse_query(query)
        if source and self.lands_on_demand:
            self._land(source[1])
        elif source:
            fields = self._referenced({"datasetId": source[1], "tableId": source[2]})["schema"]
            places = {self.state.datasets[name]["location"] for name in (dataset, source[1])}
            require(len(places) == 1, f"Not found: Dataset {source[1]} in this location", 404)
            unknown = set(columns) - {field["name"] for field in fields["fields"]}
            require(not unknown, f"Unrecognized name: {sorted(unknown)}")
        return [{"name": name, "type": "STRING", "mode": "NULLABLE"} for name in columns]

    def _land(self, dataset):
        reference = {"projectId": PROJECT, "datasetId": dataset}
        access = [{"dataset": {"dataset": reference, "targetTypes": ["VIEWS"]}}]
        for name, more in (
            (dataset, {}),
            (dataset.replace("_export", "_replicas"), {"access": access}),
        ):
            if name not in self.state.datasets:
                self._add_dataset({"datasetReference": reference | {"datasetId": name}, **more})

    # Analytics Hub.

    @route("POST", _EXCHANGES)
    def create_exchange(self, request, project, location):
        name = request.query["dataExchangeId"]
        require(name not in self.state.exchanges, f"the exchange {name} exists", 409)
        rules.check_listed(name, request.json())
        self.state.exchanges[name] = {"name": _name(request, name), **request.json()}
        self.state.listings[name] = {}
        return self.state.exchanges[name]

    @route("GET", _EXCHANGES + "/{exchange}")
    def get_exchange(self, request, project, location, exchange):
        return _found(self.state.exchanges, exchange)

    @route("GET", _LISTINGS)
    def list_listings(self, request, project, location, exchange):
        return page(request, "listings", [*_found(self.state.listings, exchange).values()], most=50)

    @route("POST", _LISTINGS)
    def create_listing(self, request, project, location, exchange):
        listings, name = _found(self.state.listings, exchange), request.query["listingId"]
        require(name not in listings, f"the listing {name} exists", 409)
        rules.check_listed(name, body := request.json())
        shared = body["bigqueryDataset"]["dataset"]
        dataset = _found(self.state.datasets, shared.rpartition("/")[2])
        require(dataset["location"].lower() == location, "the dataset is in another region")
        source = {"bigqueryDataset": {"dataset": shared.replace(PROJECT, NUMBER)}}
        stated = {key: value for key, value in body.items() if value}
        listings[name] = stated | source | {"name": _name(request, name), "state": "ACTIVE"}
        return listings[name]

    @route("GET", _LISTINGS + "/{listing}")
    def get_listing(self, request, project, location, exchange, listing):
        return _found(_found(self.state.listings, exchange), listing)

    @route("PATCH", _LISTINGS + "/{listing}")
    def patch_listing(self, request, project, location, exchange, listing):
        held = self.get_listing(request, project, location, exchange, listing)
        masked = {key: request.json().get(key) for key in request.query["updateMask"].split(",")}
        require("bigqueryDataset" not in masked, "a listing's dataset cannot be changed")
        changed = {key: value for key, value in (held | masked).items() if value}
        rules.check_listed(listing, changed)
        self.state.listings[exchange][listing] = changed
        return changed

    @route("DELETE", _LISTINGS + "/{listing}")
    def delete_listing(self, request, project, location, exchange, listing):
        self.get_listing(request, project, location, exchange, listing)
        del self.state.listings[exchange][listing]
        return {}


def _found(held, name):
    require(name in held, f"Not found: {name}", 404)
    return held[name]


def _name(request, last):
    return f"{request.path.removeprefix('/v1/').replace(PROJECT, NUMBER)}/{last}"


def _page(request, name, held):
    query = request.query_string.replace("maxResults", "pageSize")
    listed = [{key: each[key] for key in _IN_LISTS if key in each} for each in held.values()]
    return page(replace(request, query_string=query), name, listed)


def _patched(held, patch):
    return _merged(copy.deepcopy(held), patch) | {"etag": uuid.uuid4().hex}


def _merged(held, patch):
    """Objects merge, lists are replaced, and null removes."""
    for key, value in patch.items():
        held[key] = _merged(held.get(key, {}), value) if isinstance(value, dict) else value
    return {key: value for key, value in held.items() if value not in (None, {}, [])}
