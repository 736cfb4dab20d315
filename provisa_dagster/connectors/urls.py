"""A connection from nothing but a URL or a folder, for a first look without settings."""

from pathlib import Path

from provisa_dagster.connectors.protocol import Connector
from provisa_dagster.connectors.registry import connector_type
from provisa_dagster.problems import BadInput

_KINDS = {
    "postgresql": "postgres",
    "postgres": "postgres",
    "sqlserver": "sqlserver",
    "mssql": "sqlserver",
}


def described_by(url: str) -> tuple[str, dict[str, str]]:
    """The kind of connection, and its settings."""
    scheme, is_url, _ = url.partition("://")
    if is_url and (kind := _KINDS.get(scheme.partition("+")[0].lower())):
        return kind, {"url": url}
    if not is_url and Path(url).is_dir():
        return "dbt" if Path(url, "manifest.json").exists() else "delta", {
            "path": str(Path(url).resolve())
        }
    raise BadInput(
        "give a postgresql:// or sqlserver:// URL, or a folder of Delta tables or dbt artifacts; "
        "any other source needs an entry under `connections`"
    )


def connector_for(url: str) -> Connector:
    name, values = described_by(url)
    kind = connector_type(name)
    return kind(kind.settings_type.model_validate(values))
