"""What only Unity Catalog's REST API tells: the catalogs, and links to other systems."""

from collections.abc import Iterator
from typing import Any

from provisa_dagster.connectors.found import Flow, Relation
from provisa_dagster.transport.failures import Refused, Unavailable
from provisa_dagster.transport.http import Http

_DATABRICKS_OWN = ("system", "samples", "hive_metastore", "__databricks_internal")


def catalogs(http: Http) -> list[str]:
    try:
        listed = list(_paged(http, "/api/2.1/unity-catalog/catalogs", "catalogs", max_results=0))
    except Refused as error:
        remedy = "give the token the unity-catalog scope, or name them in `catalogs`"
        raise Refused(f"cannot list the catalogs ({error}); {remedy}") from None
    return sorted(each["name"] for each in listed if each["name"] not in _DATABRICKS_OWN)


def external_flows(http: Http, table: Relation) -> Iterator[Flow]:
    path, field = "/api/2.0/lineage-tracking/external-lineage", "external_lineage_relationships"
    for direction in ("UPSTREAM", "DOWNSTREAM"):
        query = {"object_info.table.name": str(table), "lineage_direction": direction}
        for link in _paged(http, path, field, **query):
            if other := _other_end(link):
                ends = (other, table) if direction == "UPSTREAM" else (table, other)
                yield Flow(*ends)
                for pair in link.get("external_lineage_info", {}).get("columns", ()):
                    yield Flow(ends[0], ends[1], pair.get("source"), pair.get("target"))


def named(full_name: str) -> Relation | str:
    """No name in Unity Catalog holds a dot."""
    match full_name.split("."):
        case [catalog, schema, name]:
            return Relation(schema, name, catalog)
    return full_name


def _other_end(link: dict[str, Any]) -> str | None:
    name: str | None = link.get("external_metadata_info", {}).get("name")
    return name or link.get("file_info", {}).get("path")


def _paged(http: Http, path: str, field: str, **query: object) -> Iterator[dict[str, Any]]:
    """A page can be empty and still have a next one."""
    while True:
        page = http.json("GET", path, params=query)
        if not isinstance(page, dict):
            raise Unavailable(f"{path} did not answer as Databricks does; check `endpoint`")
        yield from page.get(field, ())
        if not page.get("next_page_token"):
            return
        query["page_token"] = page["next_page_token"]
