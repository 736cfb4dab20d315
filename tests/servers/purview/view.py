"""Purview as its users see it: the Data Map like Atlas, and products in the Unified Catalog."""

import json
from urllib.parse import parse_qsl, urlsplit

from provisa_dagster.catalogs.atlas.settings import data_map_root
from provisa_dagster.catalogs.purview.ids import Ids
from tests.servers.atlas.fake import API
from tests.servers.atlas.view import AtlasView, _table_of
from tests.servers.purview.entra import PURVIEW_SCOPE
from tests.servers.purview.fake import DATA_MAP, DATA_MAP_VERSION
from tests.servers.purview.unified import CATALOG, ENTITY_TYPES, VERSION
from tests.servers.view import Place, Product, observer

_TYPES = ("rdbms_instance", "rdbms_db", "rdbms_table", "rdbms_column", "Process")
_OUR_LINK = "Provisa data product "


def _token(catalog):
    form = {
        "grant_type": "client_credentials",
        "client_id": catalog["entra_client_id"],
        "client_secret": catalog["entra_client_secret"],
        "scope": catalog.get("entra_scope", PURVIEW_SCOPE),
    }
    with observer(catalog.get("entra_authority", "https://login.microsoftonline.com")) as entra:
        answer = entra.post(f"/{catalog['entra_tenant_id']}/oauth2/v2.0/token", data=form)
    return answer.json()["access_token"]


class PurviewView(AtlasView):
    def __init__(self, place):
        catalog, token = place.catalog, _token(place.catalog)
        self._root = data_map_root(catalog["endpoint"].rstrip("/")) + DATA_MAP
        as_atlas = catalog | {"endpoint": self._root + API, "token": token}
        super().__init__(Place(place.settings | {"catalogs": [as_atlas]}, place.org))
        self._http.params = {"api-version": DATA_MAP_VERSION}
        default = f"https://{catalog['entra_tenant_id']}-api.purview-service.microsoft.com"
        self._catalog = catalog.get("unified_catalog_endpoint", default) + CATALOG
        self._ids = Ids(place.org, place.namespace)

    def unified(self, method, path, json=None, **params):
        params["api-version"] = VERSION
        return self.call(method, self._catalog + path, json=json, params=params)

    def listed(self, path, **params):
        page = self.unified("GET", path, **params)
        rest = dict(parse_qsl(urlsplit(page.get("nextLink") or "").query))
        return page["value"] + (self.listed(path, **rest) if rest else [])

    def ours(self, collection):
        """This org's products or terms."""
        return [each for each in self.listed(f"/{collection}") if self._ids.is_ours(each["id"])]

    def links(self, collection, thing, to):
        path = f"/{collection}/{thing['id']}/relationships"
        return self.listed(path, entityType=ENTITY_TYPES[to])

    def assets(self, collection, thing):
        """The names of the tables that a product or a term is linked to."""
        links = self.links(collection, thing, "dataAssets")
        assets = [self.unified("GET", f"/dataAssets/{each['entityId']}") for each in links]
        guids = [each["source"]["assetId"] for each in assets]
        read = self.read(guids, minExtInfo=True)
        assert all(read[guid]["status"] == "ACTIVE" for guid in guids), "a link leads nowhere"
        return sorted(_table_of(read[guid]["attributes"]["qualifiedName"]) for guid in guids)

    def products(self):
        return [
            Product(link["name"].removeprefix(_OUR_LINK), frozenset(self.assets("dataProducts", p)))
            for p in self.ours("dataProducts")
            for link in p.get("documentation") or ()
            if link["name"].startswith(_OUR_LINK)
        ]

    def read(self, guids, **params):
        """A Process's ends get the qualified names that Purview leaves out."""
        found = super().read(guids, **params)
        links = [each.get("relationshipAttributes", {}) for each in found.values()]
        ends = [
            end for each in links for name in ("inputs", "outputs") for end in each.get(name, ())
        ]
        named = super().read({end["guid"] for end in ends}, minExtInfo=True)
        for end in ends:
            end["qualifiedName"] = named[end["guid"]]["attributes"]["qualifiedName"]
        return found

    def text(self):
        guids = {*self._table_guids(), *(guid for name in _TYPES for guid in self._search(name))}
        unified = [self.ours("dataProducts"), self.ours("terms"), self.listed("/dataAssets")]
        unified[2] = [a for a in unified[2] if self._prefix in a["source"].get("fqn", "")]
        return json.dumps([self.read(guids), self.glossary_terms(), unified], ensure_ascii=False)

    def _search(self, type_name, **paging):
        holds = {"attributeName": "qualifiedName", "operator": "contains"}
        both = [{"entityType": type_name}, holds | {"attributeValue": self._prefix}]
        query = {"limit": 1_000, "filter": {"and": both}, **paging}
        page = self.call("POST", f"{self._root}/api/search/query", json=query)
        yield from (each["id"] for each in page["value"])
        if token := page.get("continuationToken"):
            yield from self._search(type_name, continuationToken=token)
