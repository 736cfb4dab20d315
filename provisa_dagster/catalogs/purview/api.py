"""The Unified Catalog's requests. A path is such as `/terms/<id>`, and what is absent is None."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.transport.failures import Refused, Unauthorized, Unavailable
from provisa_dagster.transport.http import Http

ASSETS, PRODUCTS, TERMS = "/dataAssets", "/dataProducts", "/terms"
ENTITY_TYPES = {ASSETS: "DATAASSET", PRODUCTS: "DATAPRODUCT", TERMS: "TERM"}
BY_US = "Stated by Provisa"
"""The `description` of our links and owners."""

_VERSION = {"api-version": "2026-03-20-preview"}
_ROLES = "the app needs the Data Product Owner and Data Steward roles on the governance domain"
_NOT_IT = "the answer is not the Unified Catalog's; check `unified_catalog_endpoint`"


def _exists(thing: Body) -> bool:
    return (thing.get("systemData") or {}).get("provisioningState") != "SoftDeleted"


class UnifiedApi:
    def __init__(self, http: Http) -> None:
        self._http = http

    def read(self, path: str) -> Body | None:
        found = self._answer("GET", path, accept=[404])
        if found is not None and "id" not in found:
            raise Unavailable(_NOT_IT)
        return found if found and _exists(found) else None

    def listed(
        self, path: str, params: Body | None = None, query: Body | None = None
    ) -> list[Body]:
        return [
            each
            for page in self._pages(path, params or {}, query)
            for each in page
            if _exists(each)
        ]

    def create(self, collection: str, body: Body) -> None:
        """A retry that finds its id taken has succeeded. Without an id, none is safe."""
        self._send("POST", collection, json=body, accept=[409], idempotent="id" in body)

    def replace(self, path: str, body: Body) -> None:
        self._send("PUT", path, json=body)

    def delete(self, path: str) -> None:
        self._send("DELETE", path, accept=[404])

    def links(self, path: str, collection: str) -> list[Body]:
        return self.listed(f"{path}/relationships", {"entityType": ENTITY_TYPES[collection]})

    def link(self, path: str, collection: str, other: str, relationship: str) -> None:
        self._send(
            "POST",
            f"{path}/relationships",
            {"entityType": ENTITY_TYPES[collection]},
            json={"entityId": other, "relationshipType": relationship, "description": BY_US},
            accept=[409],
            idempotent=False,
        )

    def unlink(self, path: str, collection: str, link: Body) -> None:
        params = {"entityType": ENTITY_TYPES[collection], "entityId": link["entityId"]}
        if path.startswith(TERMS) and link.get("relationshipType"):
            params["relationshipType"] = link["relationshipType"]
        self._send("DELETE", f"{path}/relationships", params, accept=[404])

    def _pages(self, path: str, params: Body, query: Body | None) -> Iterator[list[Body]]:
        """Of a `nextLink` only the query is used, so the token never goes to another host."""
        seen = set()
        while True:
            page = self._answer("POST" if query else "GET", path, params, json=query) or {}
            if not isinstance(page.get("value"), list):
                raise Unavailable(_NOT_IT)
            yield page["value"]
            if not (page["value"] and (link := page.get("nextLink"))):
                return
            if link in seen:
                raise Unavailable(f"the Unified Catalog's list of {path} never ends")
            seen.add(link)
            params = params | dict(parse_qsl(urlsplit(link).query))

    def _answer(self, *request: Any, **options: Any) -> Body | None:
        response = self._send(*request, **options)
        if not response.is_success:
            return None
        try:
            return dict(response.json())
        except (ValueError, TypeError):
            raise Unavailable(_NOT_IT) from None

    def _send(self, method: str, path: str, params: Body | None = None, **options: Any) -> Any:
        """A right that is lacking here is no reason to stop writing to the Data Map."""
        url = f"/datagovernance/catalog{path}"
        try:
            return self._http.request(method, url, params=(params or {}) | _VERSION, **options)
        except (Refused, Unauthorized) as error:
            if error.status in (401, 403):
                raise Refused(f"{error}; {_ROLES}", status=error.status) from None
            raise
