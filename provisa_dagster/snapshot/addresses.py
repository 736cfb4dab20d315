"""Where things are outside the catalog: a table in the warehouse, and a product's page."""

import hashlib
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from provisa_dagster.model.types import Model, Table
from provisa_dagster.names import uris
from provisa_dagster.names.spelling import underscored
from provisa_dagster.snapshot.types import Address

_PLATFORMS: dict[str, Literal["snowflake", "databricks", "bigquery"]] = {
    "snowflake": "snowflake",
    "databricks": "databricks",
    "bigquery": "bigquery",
}
_READ_IN_PLACE = frozenset({"parquet", "csv", "iceberg", "delta_lake"})
_LONGEST_NAME = 63
_KEPT_OF_LONG_NAME = 45
_FRONT_DOOR = "https://cloud.provisa.dev"


def address(model: Model, table: Table) -> Address | None:
    platform = _PLATFORMS.get(model.engine_kind)
    source = model.sources[table.source]
    if source.type == "bigquery" and platform in (None, "bigquery") and not table.is_view:
        return Address("bigquery", source.database, table.schema, table.table, "table", source.type)
    if platform is None or (table.is_view and not table.materialize):
        return None
    home = f"org_{model.org}" + ("" if model.environment == "prod" else f"_env_{model.environment}")
    if table.is_view:
        name = f"mv_{table.table}"
        return Address(platform, None, f"{home}_mv_cache", name, "table", "materialized")
    if source.type in _READ_IN_PLACE:
        catalog = underscored(source.id) if platform == "databricks" else None
        return Address(platform, catalog, table.schema, table.table, "table", source.type)
    if platform == "databricks":
        return Address(platform, None, f"{home}_replicas", _replica(table), "table", "replica")
    return Address(platform, None, f"{home}_export", _replica(table), "view", "replica")


def _replica(table: Table) -> str:
    name = f"{table.source}__{table.schema}__{table.table}".encode()
    if len(name) > _LONGEST_NAME:
        name = name[:_KEPT_OF_LONG_NAME] + b"__" + hashlib.sha256(name).hexdigest()[:16].encode()
    return name.decode(errors="ignore")  # the cut may fall inside a character


def documentation_url(model: Model, product_id: str) -> str:
    origin = model.public_url or _origin(model.mail_base_url, model.org)
    return f"{origin}/data-products?product={uris.segment(product_id)}"


def _origin(base_url: str, org: str) -> str:
    """The org's own host. A user, a password and a path in the URL are left behind."""
    try:
        url = urlsplit(base_url)
        host, port = url.hostname or "localhost", f":{url.port}" if url.port else ""
    except ValueError:
        return _FRONT_DOOR
    try:
        loopback = ip_address(host).is_loopback
        host = f"[{host}]" if ":" in host else host
    except ValueError:
        loopback = host.rpartition(".")[2] == "localhost"
        host = f"{uris.segment(org)}.{host.partition('.')[2]}" if "." in host else host
    return _FRONT_DOOR if loopback else f"{url.scheme}://{host}{port}"
