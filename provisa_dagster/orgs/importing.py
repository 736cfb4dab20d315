"""Loads an org's model into a database, and says what will read differently from there."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path

from provisa_dagster.model.document import Document
from provisa_dagster.orgs.effective import SETTINGS_KEYS, load_org, overlaid
from provisa_dagster.orgs.model import allowed_variables, source_of
from provisa_dagster.orgs.org import Org
from provisa_dagster.problems import BadInput, Notice, OutOfReach, spell_key
from provisa_dagster.sources.database.editing import import_model
from provisa_dagster.sources.database.writing import Written
from provisa_dagster.sources.file.reader import read_document
from provisa_dagster.sources.location import Kind, kind_of

_VARIABLE = re.compile(r"\$\{(?:env:)?([A-Za-z_]\w*)(?:\}|:-)")


def import_org(org: Org, url: str) -> tuple[Written, list[Notice]]:
    """A model that is not valid is refused. Settings may yet be mended by the org's terms."""
    if kind_of(url) is not Kind.DATABASE:
        raise BadInput("--to must be postgresql://user:password@host/database or sqlite:///file.db")
    source = source_of(org)
    name = org.id or (None if kind_of(org.model) is Kind.FILES else source.load().org)
    document = overlaid(source.document(), _settings_file(org))
    written, secrets = import_model(document, url, name, allowed_variables(org))
    there = replace(org, model=url, id=written.org, settings=None)
    return written, [*secrets, *_unread_variables(there, document), *_faulty_settings(there)]


def _settings_file(org: Org) -> Document | None:
    if org.settings is None:
        return None
    document = read_document(Path(org.settings))
    unknown = [key for key in document.data if key not in SETTINGS_KEYS]
    message = f"unknown setting. The settings here are: {', '.join(SETTINGS_KEYS)}."
    if unknown:
        raise BadInput(document.problem((key,), message) for key in unknown)
    return document


def _unread_variables(org: Org, document: Document) -> list[Notice]:
    """Only those that are set here: with the others, the model reads as it did."""
    named = set(_VARIABLE.findall(json.dumps(document.data)))
    unread = named.intersection(os.environ).difference(allowed_variables(org)(str(org.id)))
    message = (
        "a model in a database reads this variable only if --allow-env, or the org's `allow_env`, "
        "names it"
    )
    return [Notice(f"${name}", message) for name in sorted(unread)]


def _faulty_settings(org: Org) -> list[Notice]:
    try:
        load_org(org)
    except BadInput as error:
        return [
            Notice(spell_key(each.key), f"it will not publish from the database: {each.message}")
            for each in error.problems
        ]
    except OutOfReach as error:  # The import itself is done.
        return [Notice(str(org.id), f"its settings could not be checked: {error}")]
    return []
