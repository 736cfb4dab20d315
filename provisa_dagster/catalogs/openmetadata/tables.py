"""Writes and retires tables: our own copies, and our annotations on ingested ones."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.api import Api, table_fqn
from provisa_dagster.catalogs.openmetadata.directory import Directory
from provisa_dagster.catalogs.openmetadata.entity_item import container_keys
from provisa_dagster.catalogs.openmetadata.locator import Locator
from provisa_dagster.catalogs.openmetadata.marks import Owner, table_mark
from provisa_dagster.catalogs.openmetadata.patches import Labeller
from provisa_dagster.catalogs.openmetadata.table_merge import PROPERTIES, TableMerge
from provisa_dagster.catalogs.protocol import Binding, Bindings, Body, Item, Outcome
from provisa_dagster.names import mentions
from provisa_dagster.transport.failures import Refused, Unavailable


class Tables:
    def __init__(
        self, api: Api, directory: Directory, locator: Locator, owner: Owner, naming: names.Naming
    ) -> None:
        self._api = api
        self._directory = directory
        self._locator = locator
        self._owner = owner
        self._naming = naming
        self._written: dict[str, Item] = {}
        """By table id: with `attach`, two keys can lead to one table."""

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterator[Outcome]:
        self._api.declare("table", PROPERTIES)
        absent = []
        for item in items:
            find = self._locator.live if item.kind == names.ATTACHED else self._locator.find
            if (live := find(item.key)) is None:
                absent.append(item)
                continue
            try:
                yield self._update(item, live, bound.get(item.key))
            except (Refused, Unavailable) as error:
                yield Outcome.failed(item.key, error)
        if absent:
            yield from self._create(absent)

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        key, attached = binding.key, binding.kind == names.ATTACHED
        live = self._locator.present(key)
        if (
            live is None
            or live["id"] in self._written
            or (attached and self._is_bare(live, binding))
        ):
            return Outcome(key)
        if not self._owner.owns_table(live, binding):
            return Outcome.not_ours(key)
        if live.get("deleted"):  # and so cannot be patched
            if attached:
                return Outcome(key, message="it is soft-deleted, so our annotations stay on it")
            if not withheld:
                return Outcome(key)
            live = self._api.restore(names.TABLE, live)
        self._api.update(
            names.TABLE, live, lambda now: self._merge(now, key).retired(withheld=withheld)
        )
        if attached:
            note = "the ingested table stays, and its past versions still show our annotations"
        else:
            self._api.delete(names.TABLE, live, hard=False, recursive=True)
            note = "OpenMetadata keeps its name and past versions until it is hard-deleted there"
        return Outcome(key, message=note if withheld else "")

    def marked_in(self, schema: str) -> Iterator[tuple[Body, Binding]]:
        """Soft-deleted or not."""
        query = {"databaseSchema": schema, "fields": "extension", "include": "all"}
        for table in self._api.listed(names.TABLE, **query):
            if self._owner.owns_table(table):
                yield table, _binding(table)

    def _is_bare(self, live: Body, binding: Binding) -> bool:
        return not table_mark(live) and binding.remote_id != live["id"]

    def _update(self, item: Item, live: Body, binding: Binding | None) -> Outcome:
        free = item.kind == names.ATTACHED and not table_mark(live)
        if not (free or self._owner.adopts or self._owner.owns_table(live, binding)):
            if item.kind == names.ATTACHED:
                raise Refused("another org or namespace annotates it; `adopt: true` takes it over")
            return Outcome.not_ours(item.key)
        if (first := self._written.setdefault(live["id"], item)).key != item.key:
            raise Refused(f"it attaches to the same ingested table as {first.asset}")
        if live.get("deleted"):
            live = self._api.restore(names.TABLE, live)
        notes: list[str] = []

        def change(now: Body) -> Body:
            merge = self._merge(now, item.key)
            wanted = merge.published(item.body, item.after)
            notes[:] = dict.fromkeys(merge.notes)
            return wanted

        self._locator.remember(self._api.update(names.TABLE, live, change))
        return Outcome(item.key, message="; ".join(notes), remote_id=live["id"])

    def _create(self, items: Sequence[Item]) -> Iterator[Outcome]:
        requests = [self._request(item) for item in items]
        created = self._api.create_tables([request for request, _ in requests])
        for item, (request, notes) in zip(items, requests, strict=True):
            try:
                if table_fqn(request) not in created:
                    self._api.create(names.TABLE, request)  # alone, its answer says why
            except (Refused, Unavailable) as error:
                yield Outcome.failed(item.key, error)
            else:
                self._locator.created(item.key)
                yield Outcome(item.key, message=notes)

    def _request(self, item: Item) -> tuple[Body, str]:
        merge = self._merge({}, item.key)
        request = merge.published(item.body, item.after)
        *schema, name = names.names_in(names.fqn_in(item.key))
        request.update(name=name, databaseSchema=names.fqn(*schema))
        for field, key in (("domains", "domain"), ("dataProducts", "product")):
            request[field] = [names.fqn_in(item.body[key])] if request[field] else None
        return request, "; ".join(dict.fromkeys(merge.notes))

    def _merge(self, live: Body, key: str) -> TableMerge:
        labeller = Labeller(self._naming, self._api.account)
        directory = self._directory
        return TableMerge(live, key, self._owner, labeller, directory.ours, directory.user)


def _binding(table: Body) -> Binding:
    """One that was retired, and came back with its schema, names no table: it needs no consent."""
    mark, qualified = table_mark(table), table["fullyQualifiedName"]
    key = mark.get("key", f"{names.TABLE}:{qualified}")
    kind = names.kind_in(key)
    return Binding(
        key,
        kind,
        str(mark.get("table", qualified)),
        table["id"],
        mentions=frozenset([mentions.table(mark["table"])] if "table" in mark else []),
        needs=container_keys(kind, names.names_in(qualified)) if kind == names.TABLE else (),
        after=tuple(mark.get("after", ())),
    )


def remnants(marked: Iterable[tuple[Body, Binding]]) -> Iterator[Binding]:
    """Our copies that kept their columns when they left the model, or a steward deleted them."""
    for table, binding in marked:
        if was := table_mark(table).get("was"):
            named = frozenset([mentions.table(was)])
            yield replace(binding, asset=was, mentions=named, remnant=True)
        elif table.get("deleted") and binding.mentions and binding.kind == names.TABLE:
            yield replace(binding, remnant=True)
