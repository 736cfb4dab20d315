"""A namespace of Marquez, read and edited through its API as other people would."""

import json
from datetime import UTC, datetime
from urllib.parse import quote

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
    observer,
)

OTHER_PRODUCER = "https://example.com/another-producer"
_EVENT_SCHEMAS = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/"


def their_facets(**bodies):
    signed = {"_producer": OTHER_PRODUCER, "_schemaURL": f"{OTHER_PRODUCER}/facet.json"}
    return {key: body | signed for key, body in bodies.items()}


class MarquezView(CatalogView):
    def __init__(self, place):
        super().__init__(place)
        catalog = place.catalog
        secret = catalog.get("api_key") or catalog.get("token")
        if catalog.get("auth_mode") == "basic":
            sign_in = {"auth": (catalog["username"], secret)}
        else:
            sign_in = {"headers": {"Authorization": f"Bearer {secret}"} if secret else {}}
        self.http = observer(f"{catalog['endpoint']}/api/v1", trust_env=False, **sign_in)
        self.root = f"/namespaces/{place.namespace}"

    def close(self):
        self.http.close()

    # Marquez's own terms.

    def path(self, table):
        return f"{self.root}/datasets/{quote(table, safe='')}"

    def dataset(self, table):
        return self._get(self.path(table))

    def datasets(self):
        return self._rows(f"{self.root}/datasets", "datasets", 10)  # later rows lack facets

    def versions(self, table):
        return self._rows(f"{self.path(table)}/versions", "versions", 100)

    def jobs(self):
        return self._rows(f"{self.root}/jobs", "jobs", 100)

    def event_count(self):
        """Of the whole server."""
        return self._get("/events/lineage", limit=1)["totalCount"]

    def emit(self, kind, **event):
        """Send an event as another producer."""
        header = {
            "eventTime": datetime.now(UTC).isoformat(),
            "producer": OTHER_PRODUCER,
            "schemaURL": _EVENT_SCHEMAS + kind,
        }
        self.http.post("/lineage", json=header | event).raise_for_status()

    def named(self, table, facets=None):
        return {"namespace": self.place.namespace, "name": table, "facets": facets or {}}

    def change_facets(self, table, **bodies):
        """Repeats the other facets, so that the dataset keeps its columns."""
        facets = self.dataset(table)["facets"] | their_facets(**bodies)
        self.emit("DatasetEvent", dataset=self.named(table, facets))

    # What every catalog is asked.

    def tables(self):
        return [_table(dataset) for dataset in self._live()]

    def text(self):
        # A dataset's `columnLineage` gathers the edges of all its versions, so it is history.
        datasets = [dataset | {"columnLineage": None} for dataset in self.datasets()]
        jobs = [job | {"latestRuns": None} for job in self.jobs()]
        return json.dumps([datasets, jobs], ensure_ascii=False)

    def lineage(self):
        """The edges that Marquez made, less those that the current facet has withdrawn."""
        return [
            Edge(origin["dataset"], origin["field"], dataset["name"], column["name"])
            for dataset in self._live()
            for column in dataset["columnLineage"] or ()
            for origin in column["inputFields"]
            if (origin["dataset"], origin["field"]) in _stated_origins(dataset, column["name"])
        ]

    def relationships(self):
        return [
            Relationship(_name(dataset), each.get("target"))
            for dataset in self._live()
            for each in _entries(dataset, "provisa_relationships", "relationships")
        ]

    def products(self):
        members = {}
        for dataset in self._live():
            if product := dataset["facets"].get("provisa_product", {}).get("id"):
                members.setdefault(product, set()).add(_name(dataset))
        return [Product(product, frozenset(tables)) for product, tables in members.items()]

    def assertions(self):
        found = []
        for job in self.jobs():
            if "check" in (mark := job["facets"].get("provisa_mark", {})):
                (dataset,) = job["inputs"]
                runs = self._rows(
                    f"{self.root}/jobs/{quote(job['name'], safe='')}/runs", "runs", 100
                )
                about = dataset["name"], mark.get("column"), job["description"], job["name"]
                found.append(Assertion(*about, tuple(sorted(map(_result, runs)))))
        return found

    def add_tag(self, table, tag):
        self.http.post(f"{self.path(table)}/tags/{quote(tag, safe='')}", json={}).raise_for_status()

    def add_owner(self, table, owner):
        owners = _entries(self.dataset(table), "ownership", "owners")
        self.change_facets(table, ownership={"owners": [*owners, {"name": owner}]})

    def edit_description(self, table, description):
        self.change_facets(table, documentation={"description": description})

    def edit_column_description(self, table, column, description):
        fields = _entries(self.dataset(table), "schema", "fields")
        edited = [x | {"description": description} if x["name"] == column else x for x in fields]
        self.change_facets(table, schema={"fields": edited})

    def tag_column(self, table, column, tag):
        path = f"{self.path(table)}/fields/{quote(column, safe='')}/tags/{quote(tag, safe='')}"
        self.http.post(path, json={}).raise_for_status()

    def remove_tag(self, table, tag):
        tags = _entries(self.dataset(table), "tags", "tags")
        self.change_facets(table, tags={"tags": [each for each in tags if each["key"] != tag]})

    def delete_table(self, table):
        self.http.delete(self.path(table)).raise_for_status()

    def create_unmarked(self, table, description):
        facets = their_facets(documentation={"description": description})
        self.emit("DatasetEvent", dataset=self.named(table, facets))

    def _live(self):
        return [dataset for dataset in self.datasets() if not dataset["deleted"]]

    def _get(self, path, **params):
        response = self.http.get(path, params=params)
        return None if response.status_code == 404 else response.raise_for_status().json()

    def _rows(self, path, key, size):
        rows = []
        while (page := self._get(path, limit=size, offset=len(rows))) and page[key]:
            rows += page[key]
        return rows


def _entries(dataset, facet, key):
    return dataset["facets"].get(facet, {}).get(key, [])


def _result(run):
    facts = run["facets"]["provisa_result"]
    assert run["state"] == ("FAILED" if facts["status"] == "fail" else "COMPLETED")
    at = datetime.fromisoformat(run["endedAt"])
    return Run(at, facts["status"] == "pass", facts.get("metric"), facts.get("link"))


def _name(dataset):
    return dataset["facets"].get("provisa_mark", {}).get("table", dataset["name"])


def _stated_origins(dataset, column):
    stated = (_entries(dataset, "columnLineage", "fields") or {}).get(column, {})
    return [(each["name"], each["field"]) for each in stated.get("inputFields", ())]


def _tags(dataset, column=None):
    entries = _entries(dataset, "tags", "tags")
    return tuple(each["key"] for each in entries if each.get("field") == column)


def _table(dataset):
    return Table(
        name=_name(dataset),
        description=dataset["description"] or None,
        columns=tuple(
            Column(
                each["name"],
                each["type"],
                each["description"],
                (*_tags(dataset, each["name"]), *each["tags"]),
            )
            for each in dataset["fields"]
        ),
        signals=tuple(
            Signal(
                each["signal"],
                each["ruleId"],
                frozenset(each["restrictedRoles"]),
                frozenset(each["exemptRoles"]),
                each.get("column"),
            )
            for each in _entries(dataset, "provisa_governance", "signals")
        ),
        tags=(*_tags(dataset), *dataset["tags"]),
        owners=tuple(each["name"] for each in _entries(dataset, "ownership", "owners")),
    )
