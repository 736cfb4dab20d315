"""Dataplex through its API. A table is a data asset, and a steward's tag is a label on it."""

import hashlib
import json
import re
from contextlib import closing
from urllib.parse import urlsplit

from provisa_dagster.catalogs.google.labels import held
from provisa_dagster.catalogs.polling import follow
from tests.servers.google.observer import google_observer
from tests.servers.view import CatalogView, Product, Table

_DATAPLEX = "https://dataplex.googleapis.com"
_BIGQUERY = "https://bigquery.googleapis.com"
_RESOURCE_MANAGER = "https://cloudresourcemanager.googleapis.com"


def name_of(resource):
    return held(resource.get("labels", {}), "provisa-name")


def export_view(table):
    name = f"{table['source_id']}__{table.get('schema', 'default')}__{table['table']}"
    whole = name.encode()
    cut = f"{whole[:45].decode(errors='ignore')}__{hashlib.sha256(whole).hexdigest()[:16]}"
    return name if len(whole) <= 63 else cut


class DataplexView(CatalogView):
    def __init__(self, place):
        super().__init__(place)
        catalog = place.catalog
        endpoint = catalog.get("endpoint", _DATAPLEX)
        self._http = google_observer(f"{endpoint}/v1/", catalog)
        self._location = catalog["gcp_location"].lower()
        self.root = f"projects/{catalog['gcp_project']}/locations/{self._location}"
        self._project = urlsplit(place.settings["federation_engine_url"]).hostname
        bigquery = _BIGQUERY if endpoint.endswith(".googleapis.com") else endpoint
        self._datasets = f"{bigquery}/bigquery/v2/projects/{self._project}/datasets"
        self._dataset = f"org_{place.org}_export"
        self._landed = set()

    def call(self, method, name, body=None, **params):
        response = self._http.request(method, name, json=body, params=params)
        assert response.is_success, response.text
        return response.json() if response.content else {}

    def change(self, method, name, body=None, **params):
        answer = self.call(method, name, body, **params)
        if "/operations/" in answer.get("name", ""):
            operation = answer["name"]

            def ended():
                return state if (state := self.call("GET", operation)).get("done") else None

            answer = follow(ended, what=operation, seconds=300)
            assert "error" not in answer, answer

    def listed(self, name, field=None, **params):
        while True:
            page = self.call("GET", name, **params)
            yield from page.get(field or name.rpartition("/")[2], ())
            if "nextPageToken" not in page:
                return
            params["pageToken"] = page["nextPageToken"]

    def prepare(self, model):
        """Stand in for the export views with empty tables."""
        for table in model["tables"]:
            name = export_view(table)
            if name in self._landed or "view_sql" in table or not re.fullmatch(r"[\w -]+", name):
                continue
            place = {"projectId": self._project, "datasetId": self._dataset}
            if not self._landed:
                dataset = {"datasetReference": place, "location": self._location}
                self.call("POST", self._datasets, dataset)
            fields = [{"name": each["name"], "type": "STRING"} for each in table.get("columns", ())]
            body = {"tableReference": place | {"tableId": name}, "schema": {"fields": fields}}
            self.call("POST", f"{self._datasets}/{self._dataset}/tables", body)
            self._landed.add(name)

    def close(self):
        with closing(self._http):
            if self._landed:
                self.call("DELETE", f"{self._datasets}/{self._dataset}", deleteContents="true")

    def _ours(self, collection):
        listed = self.listed(f"{self.root}/{collection}")
        return [x for x in listed if held(x.get("labels", {}), "provisa-org") == self.place.org]

    def product(self, product_id):
        (found,) = (each for each in self._ours("dataProducts") if name_of(each) == product_id)
        return found

    def assets(self, product=None):
        products = [product] if product else self._ours("dataProducts")
        return [asset for each in products for asset in self.listed(f"{each['name']}/dataAssets")]

    def asset(self, table):
        (found,) = (asset for asset in self.assets() if name_of(asset) == table)
        return found

    def in_glossary(self, collection):
        glossaries = self._ours("glossaries")
        return [x for each in glossaries for x in self.listed(f"{each['name']}/{collection}")]

    def entry_of(self, term):
        project = self.place.catalog["gcp_project"]
        if not project.isdecimal():
            host = self.place.catalog.get("resource_manager_endpoint", _RESOURCE_MANAGER)
            project = self.call("GET", f"{host}/v3/projects/{project}")["name"].split("/")[1]
        root = f"projects/{project}/locations/{self._location}"
        return f"{root}/entryGroups/@dataplex/entries/{root}/{term['name'].split('/', 4)[-1]}"

    def links(self):
        lookup = f"{self.root}:lookupEntryLinks"
        entries = [self.entry_of(term) for term in self.in_glossary("terms")]
        found = (x for entry in entries for x in self.listed(lookup, "entryLinks", entry=entry))
        return list({link["name"]: link for link in found}.values())

    def tables(self):
        return [
            Table(
                name_of(asset) or asset["resource"],
                asset["uid"],
                tags=tuple(k for k in asset.get("labels", {}) if not k.startswith("provisa-")),
            )
            for asset in self.assets()
        ]

    def text(self):
        glossary = [self._ours("glossaries"), *map(self.in_glossary, ("categories", "terms"))]
        everything = [self._ours("dataProducts"), self.assets(), glossary, self.links()]
        return json.dumps(everything, ensure_ascii=False)

    def terms(self):
        return [term["displayName"] for term in self.in_glossary("terms")]

    def products(self):
        return [
            Product(name_of(product), frozenset(map(name_of, self.assets(product))))
            for product in self._ours("dataProducts")
        ]

    def edit(self, resource, **fields):
        self.change("PATCH", resource["name"], fields, updateMask=",".join(fields))

    def add_tag(self, table, tag):
        asset = self.asset(table)
        self.edit(asset, labels=asset["labels"] | {tag: ""})

    def delete_table(self, table):
        self.change("DELETE", self.asset(table)["name"])
