"""Hands each batch to the part that knows its kind, and says what a refusal calls for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from provisa_dagster.catalogs.atlan import kinds
from provisa_dagster.catalogs.atlan.api import AtlanApi
from provisa_dagster.catalogs.atlan.directory import Directory
from provisa_dagster.catalogs.atlan.marks import Owner
from provisa_dagster.catalogs.atlan.reading import Reader
from provisa_dagster.catalogs.atlan.retiring import Retirer
from provisa_dagster.catalogs.atlan.settings import AtlanSettings
from provisa_dagster.catalogs.atlan.writing import Writer
from provisa_dagster.catalogs.protocol import Binding, Bindings, Health, Item, Outcome
from provisa_dagster.catalogs.readback import Readout, Unread
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import CatalogError, Refused

_GLOSSARY_RIGHT = "a persona with a glossary policy that allows it"
_DOMAIN_RIGHT = "a persona with a domain policy that allows it"
_CONNECTION_RIGHT = "to be an admin of the connection, or a persona with a metadata policy for it"
_RIGHTS = {
    kinds.TAG: "the right to create tags, or an admin to create this one",
    **dict.fromkeys((kinds.GLOSSARY, kinds.TERM, kinds.TERM_RELATIONS), _GLOSSARY_RIGHT),
    **dict.fromkeys((kinds.DOMAIN, kinds.PRODUCT), _DOMAIN_RIGHT),
}
_TAG_STAYS = "its name stays among Atlan's tags, which the whole tenant shares"
_CONNECTION_STAYS = "the empty connection stays, with its access policies; delete it in Atlan"


class AtlanClient:
    def __init__(self, api: AtlanApi, owner: Owner, settings: AtlanSettings) -> None:
        self._api = api
        self._directory = Directory(api, owner)
        self._writer = Writer(api, self._directory, owner, settings)
        self._retirer = Retirer(api, self._directory, owner)
        self._reader = Reader(api, owner)

    def check(self) -> Health:
        try:
            self._api.tag_ids()
        except CatalogError as error:
            return Health.failed(error)
        return Health()

    def owned(self) -> list[Binding]:
        return self._retirer.owned()

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterator[Outcome]:
        kind = items[0].kind
        # These are reported under their table. A refused batch is split until one is alone.
        is_a_part = kind in (kinds.COLUMN, kinds.LINEAGE, kinds.COLUMN_LINEAGE)
        with _explained(kind, items[0].body["attributes"]["name"] if is_a_part else None):
            if kind == kinds.TAG:
                for item in items:
                    self._directory.our_tags(define=item.body)
                    yield Outcome(item.key)
            elif kind == kinds.TERM_RELATIONS:
                yield from self._writer.relations(items, bound)
            else:
                yield from self._writer.assets(items, bound)

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterator[Outcome]:
        kind = bindings[0].kind
        if kind == kinds.TAG:
            for each in bindings:
                yield Outcome(each.key, message=_TAG_STAYS if withheld and each.mentions else "")
        elif kind == kinds.CONNECTION:
            yield from (Outcome(each.key, message=_CONNECTION_STAYS) for each in bindings)
        elif kind == kinds.TERM_RELATIONS:  # they go with their term
            yield from (Outcome(each.key) for each in bindings)
        else:
            with _explained(kind):
                yield from self._retirer.retire(bindings, withheld=withheld)

    def read_back(
        self, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
    ) -> Iterator[Readout | Unread]:
        return self._reader.read([snapshot.table_named[name] for name in tables])


@contextmanager
def _explained(kind: str, part: str | None = None) -> Iterator[None]:
    try:
        yield
    except Refused as error:
        message = f"{kind.replace('_', ' ')} {part}: {error}" if part else str(error)
        if error.status == 403:
            message += f"; the credential needs {_RIGHTS.get(kind, _CONNECTION_RIGHT)}"
        raise Refused(message, status=error.status) from None
