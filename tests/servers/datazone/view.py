"""DataZone through its API. A steward's tag is a term of their own glossary, put on an asset."""

import json
import time
from functools import cached_property

from provisa_dagster.catalogs.polling import follow
from provisa_dagster.transport.addresses import host_of, is_loopback
from tests.servers.fake import OBSERVER
from tests.servers.view import CatalogView, Column, Product, Table

TABLE_FORM, PRODUCT_FORM = "ProvisaTableForm", "ProvisaDataProductForm"
_KEYS = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token")
_INDEX_LAG_SECONDS = 5


def form_on(record, name):
    forms = {form["formName"]: form["content"] for form in record.get("formsOutput", ())}
    return json.loads(forms.get(name, "{}"))


def name_of(record):
    form = form_on(record, TABLE_FORM) or form_on(record, PRODUCT_FORM)
    return form.get("modelName", record["name"])


def forms_of(record):
    return [
        {key.replace("typeName", "typeIdentifier"): value for key, value in form.items()}
        for form in record.get("formsOutput", ())
    ]


def _as_observer(request, **_):
    request.headers["User-Agent"] = OBSERVER  # botocore adds to one that is configured


class DataZoneView(CatalogView):
    def __init__(self, place):
        super().__init__(place)
        self._catalog = dict(place.catalog)
        self._owned = {"owningProjectIdentifier": place.target["datazone_project_id"]}
        self._is_real = not is_loopback(host_of(self._catalog.get("endpoint", "")))
        self._stewards_glossary = None

    @cached_property
    def _client(self):
        from botocore.config import Config

        from provisa_dagster.catalogs.datazone.session import isolated_session

        proxy = self._catalog.get("proxy")
        proxies = {"https": proxy} if proxy else {}
        client = isolated_session().client(
            "datazone",
            region_name=self._catalog["aws_region"],
            endpoint_url=self._catalog.get("endpoint"),
            verify=self._catalog.get("ca_bundle", True),
            config=Config(proxies=proxies, ignore_configured_endpoint_urls=True),
            **{key: self._catalog.get(key) for key in _KEYS},
        )
        client.meta.events.register("before-send", _as_observer)
        return client

    def call(self, method, **params):
        domain = self._catalog["datazone_domain_id"]
        answer = getattr(self._client, method)(domainIdentifier=domain, **params)
        del answer["ResponseMetadata"]
        return answer

    def close(self):
        if self._is_real and (glossary := self._stewards_glossary):
            for term in self._terms_in(glossary):
                self.call("update_glossary_term", identifier=term["id"], status="DISABLED")
                self.call("delete_glossary_term", identifier=term["id"])
            self.call("update_glossary", identifier=glossary, status="DISABLED")
            self.call("delete_glossary", identifier=glossary)
        if "_client" in vars(self):
            self._client.close()

    def _search(self, method="search", **params):
        time.sleep(_INDEX_LAG_SECONDS * self._is_real)
        while True:
            page = self.call(method, maxResults=50, **params)
            yield from (hit for item in page["items"] for hit in item.values())
            if "nextToken" not in page:
                return
            params["nextToken"] = page["nextToken"]

    def assets(self):
        return [
            self.call("get_asset", identifier=hit["identifier"])
            for hit in self._search(searchScope="ASSET", **self._owned)
            if hit.get("externalIdentifier", "").startswith(f"provisa://{self.place.org}/")
        ]

    def data_products(self):
        hits = self._search(searchScope="DATA_PRODUCT", **self._owned)
        products = [self.call("get_data_product", identifier=hit["id"]) for hit in hits]
        return [p for p in products if form_on(p, PRODUCT_FORM).get("org") == self.place.org]

    def glossaries(self):
        name = f"Provisa glossary ({self.place.namespace})"
        return [hit for hit in self._search(searchScope="GLOSSARY") if hit["name"] == name]

    def _terms_in(self, glossary):
        only = {"attribute": "BusinessGlossaryTermForm.businessGlossaryId", "value": glossary}
        return list(self._search(searchScope="GLOSSARY_TERM", filters={"filter": only}))

    def glossary_terms(self):
        return [term for each in self.glossaries() for term in self._terms_in(each["id"])]

    def asset(self, table):
        (found,) = (each for each in self.assets() if name_of(each) == table)
        return found

    def product(self, product_id):
        (found,) = (each for each in self.data_products() if name_of(each) == product_id)
        return found

    def term(self, name):
        (found,) = (each for each in self.glossary_terms() if each["name"] == name)
        return found

    def listed(self):
        """The revision that consumers find, by the id of its product or asset."""
        return {hit["entityId"]: hit["entityRevision"] for hit in self._search("search_listings")}

    def tables(self):
        return [self._table(asset) for asset in self.assets()]

    def _table(self, asset):
        columns = json.loads(form_on(asset, TABLE_FORM).get("columns", "[]"))
        terms = asset.get("glossaryTerms", ())
        return Table(
            name_of(asset),
            asset["id"],
            asset.get("description"),
            tuple(Column(c["name"], c.get("type"), c.get("description")) for c in columns),
            tags=tuple(self.call("get_glossary_term", identifier=t)["name"] for t in terms),
        )

    def text(self):
        everything = [self.assets(), self.data_products(), self.glossaries(), self.glossary_terms()]
        return json.dumps(everything, ensure_ascii=False, default=str)

    def terms(self):
        return [term["name"] for term in self.glossary_terms()]

    def products(self):
        """Those whose newest revision consumers find."""
        names, listed = {asset["id"]: name_of(asset) for asset in self.assets()}, self.listed()
        return [
            Product(name_of(p), frozenset(names[item["identifier"]] for item in p["items"]))
            for p in self.data_products()
            if listed.get(p["id"]) == p["revision"]
        ]

    # What a steward does.

    def revise(self, record, **changes):
        kept = {
            k: record[k] for k in ("name", "description", "glossaryTerms", "items") if k in record
        }
        fields = {k: v for k, v in (kept | {"formsInput": forms_of(record)} | changes).items() if v}
        noun = "asset" if "typeIdentifier" in record else "data_product"
        self.call(f"create_{noun}_revision", identifier=record["id"], **fields)
        self._await(f"get_{noun}", record["id"])

    def change_listing(self, record, action):
        kind = "ASSET" if "typeIdentifier" in record else "DATA_PRODUCT"
        entity = {"entityType": kind, "entityIdentifier": record["id"]}
        change = self.call("create_listing_change_set", action=action, **entity)
        self._await("get_listing", change["listingId"])

    def _await(self, method, identifier):
        def ended():
            return self.call(method, identifier=identifier).get("status") != "CREATING" or None

        follow(ended, what=method, seconds=120)

    def create(self, noun, **fields):
        return self.call(f"create_{noun}", **(self._owned | fields))

    def stewards_term(self, name):
        # Looked up each time, since a restore may have taken it away.
        title = f"Stewards of {self.place.org}"
        found = [hit for hit in self._search(searchScope="GLOSSARY") if hit["name"] == title]
        glossary = found[0] if found else self.create("glossary", name=title, status="ENABLED")
        self._stewards_glossary = glossary["id"]
        term = {"glossaryIdentifier": self._stewards_glossary, "name": name, "status": "ENABLED"}
        return self.call("create_glossary_term", **term)["id"]

    def add_tag(self, table, tag):
        asset = self.asset(table)
        self.revise(asset, glossaryTerms=[*asset.get("glossaryTerms", ()), self.stewards_term(tag)])

    def edit_description(self, table, description):
        self.revise(self.asset(table), description=description)

    def edit_column_description(self, table, column, description):
        asset = self.asset(table)
        form = form_on(asset, TABLE_FORM)
        columns = json.loads(form["columns"])
        next(each for each in columns if each["name"] == column)["description"] = description
        edited = {"content": json.dumps(form | {"columns": json.dumps(columns)})}
        forms = [f | edited if f["formName"] == TABLE_FORM else f for f in forms_of(asset)]
        self.revise(asset, formsInput=forms)

    def delete_table(self, table):
        asset_id = self.asset(table)["id"]
        for product in self.data_products():
            others = [item for item in product.get("items", ()) if item["identifier"] != asset_id]
            if others != product.get("items", []):
                self.revise(product, items=others)
                self.change_listing(product, "PUBLISH" if others else "UNPUBLISH")
        self.call("delete_asset", identifier=asset_id)

    def create_unmarked(self, table, description):
        self.create("asset_type", name="StewardsTable", formsInput={})
        return self.create(
            "asset",
            name=table,
            description=description,
            typeIdentifier="StewardsTable",
            externalIdentifier=f"provisa://{self.place.org}/sales/tables/{table.split('.')[2]}",
        )
