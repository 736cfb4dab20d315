"""The orgs being served: those of the orgs file or, while that is broken, those it last listed."""

import logging
import time
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from provisa_dagster.model.document import digest
from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.orgs.listing import orgs_file, read_orgs
from provisa_dagster.orgs.org import Org, fields_of
from provisa_dagster.orgs.outline import Outline, outline_of, save_outline, stored_outlines
from provisa_dagster.problems import BadInput, OutOfReach, nearest
from provisa_dagster.sources.location import is_url, shown
from provisa_dagster.store.store import Store

_FIRST_LOAD_SECONDS = 1.0
_log = logging.getLogger(__name__)


def entry_of(org: Org) -> dict[str, Any]:
    """What the store may keep of it. A URL can hold a password, so only a digest is kept."""
    entry = {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(org).items()}
    if is_url(org.model):
        del entry["model"]
        entry["digest"] = digest([shown(org.model).encode()])
    return entry


def served_orgs(store: Store) -> dict[str, Org]:
    try:
        return read_orgs(orgs_file())
    except BadInput:
        if remembered := remembered_orgs(store):
            return remembered
        raise


def remembered_orgs(store: Store) -> dict[str, Org]:
    return {
        name: Org(**fields_of(outline.entry))
        for name, outline in stored_outlines(store).items()
        if outline.entry and "model" in outline.entry
    }


def served_loader(org: str) -> OrgLoader:
    with Store.open() as store:
        orgs = served_orgs(store)
    if org not in orgs:
        raise BadInput(f"the orgs file has no org '{org}'.{nearest(org, orgs)}")
    return OrgLoader(orgs[org])


def served_outlines(store: Store) -> list[Outline]:
    """It parses no model, except a few on the very first load; the sensor outlines the rest."""
    stored = stored_outlines(store)
    try:
        orgs = read_orgs(orgs_file())
    except BadInput as error:
        _log.warning("The orgs file cannot be used, so the orgs stay as they were: %s", error)
        return list(stored.values())
    if stored.keys().isdisjoint(orgs):
        until = time.monotonic() + _FIRST_LOAD_SECONDS
        for name, org in orgs.items():
            with suppress(OutOfReach):
                stored[name] = replace(outline_of(name, OrgLoader(org)), entry=entry_of(org))
                save_outline(store, stored[name])
            if time.monotonic() > until:
                break
    return [stored[name] for name in orgs if name in stored]
