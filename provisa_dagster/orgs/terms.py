"""A command that names a model is bound by what the orgs file says of that org."""

import os
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from provisa_dagster.orgs.listing import ORGS_VARIABLE, orgs_file, read_orgs
from provisa_dagster.orgs.org import Org, fields_of
from provisa_dagster.problems import BadInput
from provisa_dagster.store.location import store_exists

_TERMS = ("tier", "allow_env", "hosted", "export_tier", "entitled", "allow_addresses")


def with_terms(org: Org, name: str) -> Org:
    """Otherwise its saved settings would mean one thing to the server and another here."""
    if org.listed:
        return org
    terms = {key: value for key, value in _entry(name).items() if key in _TERMS}
    terms["allow_env"] = tuple(dict.fromkeys((*org.allow_env, *terms.get("allow_env", ()))))
    return replace(org, **terms)


def _entry(name: str) -> dict[str, Any]:
    if os.environ.get(ORGS_VARIABLE):
        with suppress(BadInput):
            if listed := read_orgs(orgs_file()).get(name):
                return asdict(listed)
    if not store_exists():
        return {}
    from provisa_dagster.store.outlines import read_outlines  # SQLAlchemy is slow to import
    from provisa_dagster.store.settings import glancing_store

    remembered = read_outlines(glancing_store(), name)
    return fields_of(remembered[0].get("entry") or {}) if remembered else {}
