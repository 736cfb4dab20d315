"""An org's model, put together from its rows."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import Connection, and_, select

from provisa_dagster.model.collector import collector_paused
from provisa_dagster.model.document import Document, digest
from provisa_dagster.model.syntax.faults import Fault, Unreadable
from provisa_dagster.model.syntax.json_text import parse_json
from provisa_dagster.problems import BadInput, KeyPath, Place, Problem
from provisa_dagster.sources.database.connection import Database
from provisa_dagster.sources.database.schema import entries, models
from provisa_dagster.sources.database.versions import is_current

_LIVE = models.c.deleted_at.is_(None)
_ABSENT = digest([None])
_IMPORT = "Load one with `provisa-dagster model import MODEL --to URL`."


class Row(NamedTuple):
    id: int
    section: str
    position: int | None
    name: str | None
    body: str


class DatabaseRemote:
    """It only reads, so its database user needs no more than SELECT."""

    def __init__(self, location: str, org: str | None) -> None:
        self._database = Database(location, org)
        self._org = org

    def read(self) -> tuple[str, Document]:
        where = self._database.shown
        with self._database.transaction() as connection:
            org = self._org = chosen_org(connection, self._org, where)
            revision, rows = read_rows(connection, org, where)
        return org, document_of(rows, revision, where)

    def revision(self) -> str:
        try:
            with self._database.transaction() as connection:
                org = chosen_org(connection, self._org, self._database.shown)
                return revision_of(connection, org)
        except BadInput:  # `read` says what is wrong
            return _ABSENT


def chosen_org(connection: Connection, org: str | None, where: str) -> str:
    """The one named, or else the only one there is."""
    if not is_current(connection, where):
        raise BadInput(f"{where} holds no models, or none in this release's tables. {_IMPORT}")
    if org:
        return org
    orgs: list[str] = sorted(connection.scalars(select(models.c.org).where(_LIVE)))
    if not orgs:
        raise BadInput(f"{where} holds no models. {_IMPORT}")
    if len(orgs) > 1:
        listed = ", ".join(orgs[:10]) + ", ..." * (len(orgs) > 10)
        raise BadInput(f"{where} holds several orgs: {listed}. Choose one with --org.")
    return orgs[0]


def revision_of(connection: Connection, org: str) -> str:
    stamp = connection.scalar(select(models.c.stamp).where(models.c.org == org, _LIVE))
    return _ABSENT if stamp is None else _revision(org, stamp)


def read_rows(connection: Connection, org: str, where: str) -> tuple[str, list[Row]]:
    """One statement, so that the revision and all the rows are of one moment."""
    live_entries = and_(entries.c.org == models.c.org, entries.c.deleted_at.is_(None))
    found = connection.execute(
        select(models.c.stamp, *(entries.c[name] for name in Row._fields))
        .select_from(models.outerjoin(entries, live_entries))
        .where(models.c.org == org, _LIVE)
        .order_by(entries.c.position.nulls_first(), entries.c.id)
    ).all()
    if not found:
        raise BadInput(f"{where} holds no model of the org '{org}', or it is deleted. {_IMPORT}")
    return _revision(org, found[0].stamp), [Row(*row[1:]) for row in found if row.id is not None]


def document_of(rows: Iterable[Row], revision: str, where: str) -> Document:
    """The rows come in order of position, those with none first."""
    data: dict[str, Any] = {}
    row_ids: dict[KeyPath, int] = {}
    problems: list[Problem] = []

    def locate(key: KeyPath) -> Place:
        found = row_ids.get(key[:2], row_ids.get(key[:1]))
        return Place(where if found is None else f"{where} (row {found})")

    with collector_paused():
        for row in rows:
            value, faults = _parsed(row.body)
            key: KeyPath = (row.section,)
            if row.position is None and row.section not in data:
                data[row.section] = value
            elif row.position is not None and isinstance(data.setdefault(row.section, []), list):
                key = (row.section, len(data[row.section]))
                data[row.section].append(value)
            else:
                cause = "Another row has no position, and so is this section's whole value."
                faults.append(Fault(f"{cause} Give each item of a list a position."))
            row_ids[key] = row.id
            problems += [Problem(fault.message, locate(key), key) for fault in faults]
    if problems:
        raise BadInput(problems)
    return Document(data, revision, locate)


def _parsed(body: str | bytes) -> tuple[Any, list[Fault]]:
    faults: list[Fault] = []
    try:
        return parse_json(body if isinstance(body, bytes) else body.encode(), faults), faults
    except Unreadable as error:
        return None, [error.fault]


def _revision(org: str, stamp: str) -> str:
    return digest([org.encode(), stamp.encode()])
