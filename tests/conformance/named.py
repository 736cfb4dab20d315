"""A server that the user names, in a file with `catalogs` and `metadata_export`."""

from pathlib import Path

import yaml

from provisa_dagster.model.references import BadReference, References, UnsetReference
from tests.servers.harness import ROLE, providers

FILE_VARIABLE = "PROVISA_CONFORMANCE_SETTINGS"
CATALOG_VARIABLE = "PROVISA_CONFORMANCE_CATALOG"

_KEPT = ("members", "federation_engine", "federation_engine_url")
_PATHS = ("path", "ca_bundle")
# These would point a case at the user's own assets rather than at a namespace of its own.
_DROPPED = ("namespace", "adopt", "attach")


class UnusableSettings(Exception):
    pass


def resolved(value):
    """`value` with its references filled in, for a view. The product does its own."""
    if isinstance(value, dict):
        return {key: resolved(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [resolved(inner) for inner in value]
    try:
        return References("conformance").resolve(value) if isinstance(value, str) else value
    except (BadReference, UnsetReference) as problem:
        raise UnusableSettings(str(problem)) from None


def named_settings(file: Path, catalog_id=None):
    """The settings of one catalog in `file`, changed to publish the suite's models."""
    document = _read(file)
    catalog = _chosen(document["catalogs"], catalog_id)
    targets = (document.get("metadata_export") or {}).get("targets") or []
    target = next((target for target in targets if target.get("catalog") == catalog["id"]), {})
    paths = {
        key: str(file.parent.resolve() / Path(resolved(catalog[key])).expanduser())
        for key in _PATHS
        if key in catalog
    }
    settings = {
        "catalogs": [{**_harmless(catalog), **paths, "domains": ["*"]}],
        "metadata_export": {
            "enabled": True,
            "targets": [{**_harmless(target), "catalog": catalog["id"], "role": ROLE}],
        },
        **{key: document[key] for key in _KEPT if key in document},
    }
    resolved(settings)  # an unset variable is told once, here, and not by every case
    return settings


def _read(file):
    try:
        document = yaml.safe_load(file.read_bytes())
    except OSError as error:
        raise UnusableSettings(error.strerror) from None
    except yaml.YAMLError as error:  # its text quotes the line, which may hold a secret
        mark = getattr(error, "problem_mark", None)
        raise UnusableSettings(f"not YAML{f' at line {mark.line + 1}' if mark else ''}") from None
    catalogs = document.get("catalogs") if isinstance(document, dict) else None
    if not isinstance(catalogs, list) or not all(
        isinstance(catalog, dict) and "id" in catalog for catalog in catalogs
    ):
        raise UnusableSettings("it needs a `catalogs` list, each entry with `id` and `provider`")
    return document


def _chosen(catalogs, catalog_id):
    matching = [catalog for catalog in catalogs if catalog_id in (None, catalog["id"])]
    if len(matching) != 1:
        ids = ", ".join(str(catalog["id"]) for catalog in catalogs)
        raise UnusableSettings(f"name one of its catalogs with --catalog: {ids}")
    if matching[0].get("provider") not in providers():
        raise UnusableSettings(f"the `provider` must be one of: {', '.join(providers())}")
    return matching[0]


def _harmless(entry):
    return {key: value for key, value in entry.items() if key not in _DROPPED}
