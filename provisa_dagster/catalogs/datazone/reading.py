"""What others say of an asset. We assign no term, so each one on it is theirs."""

from functools import cache

from provisa_dagster.catalogs.datazone import descriptions
from provisa_dagster.catalogs.datazone.kinds import ASSET, GLOSSARY, TERM
from provisa_dagster.catalogs.datazone.records import NotOurs, Records
from provisa_dagster.catalogs.protocol import Binding, Bindings, Body
from provisa_dagster.catalogs.readback import Described, Readout, Unread
from provisa_dagster.snapshot.types import Table


class Reader:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._term = cache(self._term_name)

    def read(self, table: Table, bound: Bindings) -> Readout | Unread:
        key = ASSET.key(table.name)
        try:
            live = self._records.ours(ASSET, bound.get(key) or Binding(key, ASSET.name, table.name))
        except NotOurs:
            return Unread.not_ours(table.name)
        if live is None:
            return Unread.not_there(table.name)
        held = descriptions.of_columns(live)
        columns = {
            each.name: self._said(held[each.name].get("description"), held[each.name])
            for each in table.columns
            if each.name in held
        }
        return Readout(table.name, self._said(descriptions.of_asset(live), live), columns)

    def _said(self, description: object, holder: Body) -> Described:
        terms = map(self._term, holder.get("glossaryTerms") or ())
        return Described.of(description if isinstance(description, str) else None, terms=terms)

    def _term_name(self, term_id: str) -> str | None:
        if (term := self._records.get(TERM, term_id)) is None:
            return None
        if ours := self._records.owner.name_on(TERM, term):
            return ours
        glossary = self._records.get(GLOSSARY, term["glossaryId"]) or {}
        return ".".join(filter(None, (glossary.get("name"), term["name"])))
