"""One catalog's keys directly among the export's, as Provisa's own routes show and take them."""

from collections.abc import Mapping
from typing import Any

from provisa_dagster.orgs.editing import with_entry
from provisa_dagster.orgs.fields import settings_of
from provisa_dagster.orgs.legacy import CATALOG_KEYS
from provisa_dagster.orgs.overlay import Entry, same
from provisa_dagster.orgs.saved import EXPORT, SAVED, Layers
from provisa_dagster.orgs.sections import CATALOGS
from provisa_dagster.orgs.shown import SET_SUFFIX, shown_entry, shown_export
from provisa_dagster.problems import BadInput, Problem

_FLAGS = tuple(f"{key}{SET_SUFFIX}" for key in ("api_key", "token", "entra_client_secret"))


def flat_keys(layers: Layers) -> Entry:
    name = _sole_catalog(layers)
    shown = shown_entry(layers.of(CATALOGS), name) if name else {}
    flags = {flag: shown.get(flag, False) for flag in _FLAGS}
    return {key: value for key, value in shown.items() if key in CATALOG_KEYS} | flags


def with_flat_keys(layers: Layers, request: Mapping[str, Any]) -> tuple[Layers, Entry]:
    """The layers with that catalog edited, and the request that is left for the export."""
    rest = {k: v for k, v in request.items() if k not in (*CATALOG_KEYS, *_FLAGS, "role")}
    shown, name = flat_keys(layers), _sole_catalog(layers)
    flat = {key: value for key, value in request.items() if key in CATALOG_KEYS}
    edits = any(
        not same(value, shown.get(key)) or shown.get(f"{key}{SET_SUFFIX}")
        for key, value in flat.items()
    )
    if not edits and "role" not in request:
        return layers, rest
    targets = shown_export(layers)["targets"]
    if name is None and (targets or not isinstance(flat.get("provider"), str)):
        key = next(key for key in request if key in (*CATALOG_KEYS, "role"))
        message = "belongs to one catalog or target; use /admin/catalogs and `targets`"
        raise BadInput([Problem(message, SAVED, (EXPORT, key))])
    if name is None:
        name = flat["provider"]
        flat = flat if name in layers.catalogs else {"domains": ["*"]} | flat
    if edits:
        known = settings_of(flat.get("provider") or shown.get("provider"))[0].model_fields
        flat = {key: value for key, value in flat.items() if value or key in known}
        layers = Layers(layers.files, with_entry(layers, CATALOGS, name, flat))
    if "role" in request or not targets:
        role = {"role": request["role"]} if "role" in request else {}
        rest = {"targets": [(targets[0] if targets else {"catalog": name}) | role]} | rest
    return layers, rest


def _sole_catalog(layers: Layers) -> str | None:
    names = [str(each.get("catalog")) for each in shown_export(layers)["targets"]]
    return names[0] if len(names) == 1 and names[0] in layers.catalogs else None
