"""The two ways to write a model: replace it, or change it. Each is one transaction."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from provisa_dagster.model.build import AllowedVariables
from provisa_dagster.model.document import Document
from provisa_dagster.problems import Notice, Place
from provisa_dagster.sources.database.connection import Database
from provisa_dagster.sources.database.reading import chosen_org, document_of, read_rows
from provisa_dagster.sources.database.versions import migrate
from provisa_dagster.sources.database.writing import Written, enrol, lock, write_rows
from provisa_dagster.sources.portable import as_read, portable, typed
from provisa_dagster.sources.remote import build_untrusted


def import_model(
    document: Document, url: str, org: str | None, allowed: AllowedVariables
) -> tuple[Written, tuple[Notice, ...]]:
    """It is first validated as it will be read. The warnings name the secrets left out."""
    plain = portable(document)
    org = build_untrusted(replace(document, data=as_read(plain.data)), org, allowed).org
    database = Database(url, org)
    with database.transaction(writing=True, create=True) as connection:
        migrate(connection, database.shown)
        enrol(connection, org)
        lock(connection, org)
        _, stored = read_rows(connection, org, database.shown)
        return write_rows(connection, org, stored, plain.data), plain.warnings


def edit_model(
    url: str,
    org: str | None,
    change: Callable[[dict[str, Any]], None],
    *,
    allow_env: Collection[str] = (),
) -> Written:
    """`change` alters the org's data in place, while no other writer can.

    If it raises, or leaves a model that is not valid, nothing is written.
    """
    database = Database(url, org)
    with database.transaction(writing=True) as connection:
        org = chosen_org(connection, org, database.shown)
        lock(connection, org)
        revision, stored = read_rows(connection, org, database.shown)
        data = document_of(stored, revision, database.shown).data
        change(data)
        data, place = typed(data), Place(f"{database.shown}, as edited")
        build_untrusted(
            Document(as_read(data), revision, lambda _: place), org, lambda _: allow_env
        )
        return write_rows(connection, org, stored, data)
