"""Finds providers, ours and anyone's, and imports one only when it is asked for."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points

from provisa_dagster.catalogs.protocol import Provider

ENTRY_POINT_GROUP = "provisa_dagster.catalogs"


@cache
def _registered() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}


def provider_names() -> list[str]:
    return sorted(_registered())


def provider_type(name: str) -> type[Provider]:
    """Raises `KeyError` for a name that nobody registered."""
    provider: type[Provider] = _registered()[name].load()
    return provider
