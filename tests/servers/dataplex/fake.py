"""Dataplex in one project and location, with as much of BigQuery as a view needs."""

import re
import uuid
from collections import Counter
from dataclasses import dataclass, field

from provisa_dagster.catalogs.dataplex.settings import Quotas
from tests.servers.dataplex.resources import ID, Aborted, Resources, kind_of
from tests.servers.fake import OBSERVER, Refusal, route
from tests.servers.google.discovery import discovery
from tests.servers.google.fake import FakeGoogle, page
from tests.servers.harness import settings_for

PROJECT, LOCATION = "acme-data", "europe-west1"
ENGINE_PROJECT = "acme-engine"
NUMBERS = {PROJECT: "100000000001", ENGINE_PROJECT: "100000000002", "acme-sales": "100000000003"}
ROOT = f"projects/{NUMBERS[PROJECT]}/locations/{LOCATION}"
OWNER = "sales-steward@example.com"

_HERE = "/v1/projects/{project}/locations/{location}"
_DATASETS = "/bigquery/v2/projects/{project}/datasets"
_APIS = {"v1": "dataplex.v1", "v3": "cloudresourcemanager.v3", "bigquery": "bigquery.v2"}
_OBJECT = re.compile(r"bigquery\.googleapis\.com/projects/([^/]+)/datasets/(\w+)/tables/([\w -]+)")
_ENTRY = re.compile(r"projects/([^/]+)/locations/([^/]+)/entryGroups/(@\w+)/entries/(.+)")
_LINK_TYPE = re.compile(r"projects/dataplex-types/(locations/global/entryLinkTypes/(\w+))")
_ENDS = {
    "definition": [("SOURCE", "@bigquery"), ("TARGET", "@dataplex")],
    "synonym": [("UNSPECIFIED", "@dataplex")] * 2,
    "related": [("UNSPECIFIED", "@dataplex")] * 2,
}
_GRPC_CODES = {400: 3, 403: 7, 404: 5, 409: 6}


@dataclass
class State:
    resources: Resources = field(default_factory=Resources)
    links: dict = field(default_factory=dict)
    """By name."""
    links_of: dict = field(default_factory=dict)
    """By entry: the names of the links that join it, or once did."""


class FakeDataplex(FakeGoogle):
    def __init__(self, **options):
        super().__init__(**options)
        self.datasets = {}
        """By project and id. One that nobody created here has every table that is asked for."""
        self.uncatalogued = Counter()
        """An entry whose name holds one of these texts is missed so many more times."""
        self.quota = {}
        """By collection: the writes left. When none is, `refill_after` are turned away."""
        self.refill_after = float("inf")
        self.stalled = False
        """No operation ends."""
        self.failing_operations = None
        """An operation whose request holds this text ends in an error."""
        self.described = {}
        """By a table's id: the `entrySource` and `aspects` that others give its entry."""
        self.knows_project_numbers = True
        self._operations, self._running, self._turned_away = {}, [], 0

    def empty_state(self):
        return State()

    def settings(self):
        return settings_for(
            "dataplex",
            endpoint=self.url,
            resource_manager_endpoint=self.url,
            auth_mode="google_service_account",
            google_service_account_json=self.key(),
            gcp_project=PROJECT,
            gcp_location=LOCATION,
            quotas=dict.fromkeys(Quotas.model_fields, 6_000_000),
            entry_wait_seconds=1,
            top_level={
                "members": [{"id": "sales-steward", "email": OWNER, "roles": ["steward"]}],
                "federation_engine": "bigquery",
                "federation_engine_url": f"bigquery://{ENGINE_PROJECT}?location={LOCATION}",
            },
        )

    def validate(self, request):
        discovery(_APIS.get(request.path.split("/")[1], _APIS["v1"])).check(request)
        while self._running and not self.stalled:  # time has passed
            self._running.pop(0)()

    @route("GET", "/v3/projects/{project}")
    def get_project(self, request, project):
        if not self.knows_project_numbers:
            raise Refusal(403, "Cloud Resource Manager API has not been used in this project")
        return {"name": f"projects/{NUMBERS[project]}", "projectId": project}

    # BigQuery.

    @route("POST", _DATASETS)
    def create_dataset(self, request, project):
        body = request.json()
        dataset = {"location": body["location"], "tables": {}}
        return self._add(self.datasets, (project, body["datasetReference"]["datasetId"]), dataset)

    @route("DELETE", _DATASETS + "/{dataset}")
    def delete_dataset(self, request, project, dataset):
        del self.datasets[project, dataset]
        return {}

    @route("POST", _DATASETS + "/{dataset}/tables")
    def create_table(self, request, project, dataset):
        body = request.json()
        tables = self.datasets[project, dataset]["tables"]
        return self._add(tables, body["tableReference"]["tableId"], body)

    def _add(self, things, key, thing):
        if things.setdefault(key, thing) is not thing:
            raise Refusal(409, f"Already Exists: {key}")
        return thing

    def _check_object(self, path, location, column=None):
        if not (parts := _OBJECT.fullmatch(path)):
            raise Refusal(400, f"{path} is not the name of a BigQuery table")
        if dataset := self.datasets.get(parts.group(1, 2)):
            if parts[3] not in dataset["tables"]:
                raise Refusal(404, f"{path} does not exist")
            if dataset["location"] != location:
                raise Refusal(404, f"{path} is not in the location {location}")
            columns = [each["name"] for each in dataset["tables"][parts[3]]["schema"]["fields"]]
            if column and column not in [f"Schema.{name}" for name in columns]:
                raise Refusal(400, f"the entry has no path {column}")

    # Entries and links.

    def _entry(self, name, column=None):
        """Its name with the project's number, and its group."""
        if not (parts := _ENTRY.fullmatch(name)):
            raise Refusal(400, f"{name} is not the name of an entry")
        project, location, group, entry = parts.groups()
        for text, misses in self.uncatalogued.items():
            if text in entry and misses > 0:
                self.uncatalogued[text] -= 1
                raise Refusal(404, f"Entry {name} does not exist")
        if group == "@bigquery":
            self._check_object(entry, location, column)
        elif not entry.startswith(f"{ROOT}/glossaries/"):
            raise Refusal(404, f"Entry {name} does not exist")
        else:
            self.state.resources.find(entry.removeprefix(f"{ROOT}/"))
        return name.replace(project, NUMBERS.get(project, project), 1), group

    @route("GET", _HERE + ":lookupEntry")
    def look_up_entry(self, request, project, location):
        name, view = self._entry(request.query["entry"])[0], request.query.get("view", "FULL")
        held = self.described.get(name.rpartition("/")[2], {})
        aspects = {
            key: aspect if view == "ALL" or key.endswith(".schema") else {}
            for key, aspect in held.get("aspects", {}).items()
            if view != "BASIC"
        }
        return held | {"name": name, "aspects": aspects}

    @route("GET", _HERE + ":lookupEntryLinks")
    def look_up_links(self, request, project, location):
        entry, _ = self._entry(request.query["entry"])
        links = [self.state.links.get(name) for name in self.state.links_of.get(entry, ())]
        here = [link for link in links if link and f"/locations/{location}/" in link["name"]]
        return page(request, "entryLinks", here, default=10, most=10)

    @route("POST", _HERE + "/entryGroups/{group}/entryLinks")
    def create_link(self, request, project, location, group):
        body, link_id = request.json(), request.query["entryLinkId"]
        link_type, ends = _LINK_TYPE.fullmatch(body["entryLinkType"]), body["entryReferences"]
        entries = [self._entry(end["name"], end.get("path")) for end in ends]
        shape = [(end["type"], group) for end, (_, group) in zip(ends, entries, strict=True)]
        if not (ID.fullmatch(link_id) and link_type and shape == _ENDS.get(link_type[2])):
            raise Refusal(400, "the link's id, type or references are not valid")
        if [name for name, _ in entries] != [end["name"] for end in ends]:
            raise Refusal(400, "an entry's name must have its project's number")
        home = f"projects/{project}/locations/{location}/entryGroups/{group}"
        if not ends[0]["name"].startswith(f"{home}/"):
            raise Refusal(400, "a link must be in the entry group of its source")
        name = f"{home}/entryLinks/{link_id}"
        link = body | {"name": name, "entryLinkType": f"projects/655216118709/{link_type[1]}"}
        self._add(self.state.links, name, link)
        for end in ends:
            self.state.links_of.setdefault(end["name"], {})[name] = None
        return link

    @route("GET", _HERE + "/entryGroups/{group}/entryLinks/{link_id}")
    @route("DELETE", _HERE + "/entryGroups/{group}/entryLinks/{link_id}")
    def get_or_delete_link(self, request, project, location, group, link_id):
        name = f"projects/{project}/locations/{location}/entryGroups/{group}/entryLinks/{link_id}"
        if name not in self.state.links:
            raise Refusal(404, f"Entry link {name} was not found")
        return self.state.links.pop(name) if request.method == "DELETE" else self.state.links[name]

    # Everything else.

    @route("GET", _HERE + "/operations/{operation_id}")
    def get_operation(self, request, project, location, operation_id):
        return self._operations[operation_id]

    @route("GET", _HERE + "/{path:path}")
    def read(self, request, project, location, path):
        self._check_place(project, location)
        if path.count("/") % 2:
            return self.state.resources.find(path)
        return page(request, kind_of(path), list(self.state.resources.within(path).values()))

    @route("POST", _HERE + "/{path:path}")
    @route("PATCH", _HERE + "/{path:path}")
    @route("DELETE", _HERE + "/{path:path}")
    def write(self, request, project, location, path):
        self._check_place(project, location)
        kind = path.split("/")[::2][-1]
        if request.headers.get("User-Agent") != OBSERVER:
            self._spend(kind)
        if kind in ("categories", "terms"):
            return self._apply(request, path)
        operation_id = f"operation-{uuid.uuid4().hex}"
        operation = self._operations[operation_id] = {"name": f"{ROOT}/operations/{operation_id}"}
        self._running.append(lambda: operation.update(self._result(request, path), done=True))
        return operation

    def _check_place(self, project, location):
        if project not in (PROJECT, NUMBERS[PROJECT]):
            raise Refusal(403, f"Permission denied on resource project {project}")
        if location != LOCATION:
            raise Refusal(400, f"the location {location} is not supported")

    def _spend(self, kind):
        if self.quota.get(kind) == 0:
            self._turned_away += 1
            if self._turned_away <= self.refill_after:
                raise Refusal(429, f"Quota exceeded for {kind} writes per minute per user")
            del self.quota[kind]
        elif kind in self.quota:
            self.quota[kind] -= 1

    def _result(self, request, path):
        if self.failing_operations and self.failing_operations in request.text:
            return {"error": {"code": 9, "message": "the resource is not ready"}}
        try:
            return {"response": self._apply(request, path)}
        except Refusal as refusal:
            code = 10 if isinstance(refusal, Aborted) else _GRPC_CODES[refusal.status]
            return {"error": {"code": code, "message": str(refusal)}}

    def _apply(self, request, path):
        resources = self.state.resources
        if request.method == "DELETE":
            return resources.delete(path)
        body = request.json()
        if request.method == "PATCH":
            mask = list(filter(None, request.query.get("updateMask", "").split(",")))
            return resources.patch(ROOT, path, body, mask)
        if "resource" in body:
            self._check_object(body["resource"].removeprefix("//"), LOCATION)
        chosen = [value for name, value in request.query.items() if name.endswith("Id")]
        return resources.create(ROOT, path, chosen[0] if chosen else f"x{uuid.uuid4().hex}", body)
