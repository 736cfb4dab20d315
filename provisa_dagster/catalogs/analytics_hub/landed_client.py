"""Keeps the descriptions, labels and keys of landed tables equal to their items."""

from collections.abc import Iterator
from functools import partial

from provisa_dagster.catalogs.analytics_hub import constraints as keys
from provisa_dagster.catalogs.analytics_hub.api import Api
from provisa_dagster.catalogs.analytics_hub.home import MARK_PREFIX, Home, fact
from provisa_dagster.catalogs.analytics_hub.names import Dataset, TableName, key_of, named_by
from provisa_dagster.catalogs.analytics_hub.patches import NO_NOTES, not_held, noting
from provisa_dagster.catalogs.protocol import Binding, Body, Client, Item, Outcome, Status
from provisa_dagster.catalogs.warehouse.landed import not_landed
from provisa_dagster.catalogs.warehouse.writers import ClientOfWriters, Writer
from provisa_dagster.names import mentions

# A list of tables shows labels but no keys, so this is how a lost store finds ours.
_HAS_FOREIGN_KEYS = f"{MARK_PREFIX}foreign-keys"


def landed_client(api: Api, home: Home) -> Client:
    writers: dict[str, Writer] = {
        "table": _Tables(api, home),
        "foreign_keys": _ForeignKeys(api, home),
    }
    check = partial(api.check, home.engine_project)
    return ClientOfWriters(writers, check, partial(_marked, api, home))


class _Tables:
    """A table with no mark is nobody's, since landing it again can erase ours."""

    def __init__(self, api: Api, home: Home) -> None:
        self._api = api
        self._home = home

    def write(self, item: Item, last: Binding) -> Outcome:
        table, notes, due = (
            _named(self._home, item.key),
            item.body["notes"],
            item.body["primary_key"],
        )
        if (live := self._api.find(table.path)) is None:
            return not_landed(item.key, str(table))
        if self._home.is_anothers(live) and not self._home.adopt:
            return Outcome.not_ours(item.key)

        def change(now: Body) -> Body:
            key, labels, _ = keys.settle_primary_key(now, due)
            if _HAS_FOREIGN_KEYS in now.get("labels", {}):
                labels[_HAS_FOREIGN_KEYS] = "true"
            marked = notes | {"labels": notes["labels"] | labels}
            patch = noting(now, marked, last.body and last.body.get("notes"))
            if key == keys.primary_key(now):
                return patch
            # Ours may refer to a key that has changed too. Their own item puts them back.
            return patch | keys.constraining(now, key, keys.their_foreign_keys(now))

        written = self._api.converge(table.path, live, change)
        warnings = [*not_held(written, notes), keys.settle_primary_key(written, due)[2]]
        return Outcome(item.key, message="; ".join(filter(None, warnings)))

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        table, last = _named(self._home, binding.key), binding.body and binding.body.get("notes")
        if (live := self._api.find(table.path)) is None:
            return Outcome(binding.key)
        if self._home.is_anothers(live):
            return Outcome(binding.key, Status.NOT_OURS)

        def change(now: Body) -> Body:
            key, theirs = keys.settle_primary_key(now, ())[0], keys.their_foreign_keys(now)
            return noting(now, NO_NOTES, last) | keys.constraining(now, key, theirs)

        self._api.converge(table.path, live, change)
        why = f"any descriptions on {table} stay, since the store has no record of which are ours"
        return Outcome(binding.key, message="" if last else why)


class _ForeignKeys:
    def __init__(self, api: Api, home: Home) -> None:
        self._api = api
        self._home = home

    def write(self, item: Item, last: Binding) -> Outcome:
        table = _named(self._home, item.key)
        if (live := self._api.find(table.path)) is None:
            return not_landed(item.key, str(table))
        theirs = keys.their_foreign_keys(live)
        declared, room = set(map(keys.joined_by, theirs)), keys.MOST_FOREIGN_KEYS - len(theirs)
        due: list[Body] = []
        warnings = []
        for stated in item.body["keys"]:
            if keys.joined_by(key := keys.as_foreign_key(stated)) in declared:
                continue
            full = len(due) >= room and f"a table has at most {keys.MOST_FOREIGN_KEYS}"
            if why := full or self._why_not(live, stated):
                warnings.append(f"no foreign key for {stated['relationship']}: {why}")
            else:
                due.append(key)
        self._api.converge(table.path, live, partial(_with_foreign_keys, due))
        return Outcome(item.key, message="; ".join(warnings))

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        table = _named(self._home, binding.key)
        live = self._api.find(table.path)
        if live and self._home.is_anothers(live):
            return Outcome(binding.key, Status.NOT_OURS)
        if live:
            self._api.converge(table.path, live, partial(_with_foreign_keys, []))
        return Outcome(binding.key)

    def _why_not(self, child: Body, stated: Body) -> str | None:
        parent = TableName(*stated["parent"])
        held = keys.primary_key(self._api.find(parent.path) or {})
        if sorted(keys.folded(held)) != sorted(keys.folded(stated["parent_columns"])):
            return f"{parent} is not there, or has not the primary key that it refers to"
        return keys.why_no_key(child, stated["columns"])


def _with_foreign_keys(ours: list[Body], live: Body) -> Body:
    patch = keys.constraining(live, keys.primary_key(live), keys.their_foreign_keys(live) + ours)
    if bool(ours) != (_HAS_FOREIGN_KEYS in live.get("labels", {})):
        patch["labels"] = {_HAS_FOREIGN_KEYS: "true" if ours else None}
    return patch


def _named(home: Home, key: str) -> TableName:
    return TableName(home.engine_project, *named_by(key))


def _marked(api: Api, home: Home) -> Iterator[Binding]:
    for listed in api.datasets(home.engine_project):
        dataset = Dataset(home.engine_project, listed["datasetReference"]["datasetId"])
        if not dataset.id.startswith(f"org_{home.org}_") or fact(listed, "product"):
            continue
        for name, table in api.contents(dataset).items():
            if not home.owns(table):
                continue
            own, asset = key_of("table", dataset.id, name), fact(table, "table")
            named = frozenset({mentions.table(asset)})
            yield Binding(own, "table", asset, mentions=named)
            if _HAS_FOREIGN_KEYS in table["labels"]:
                key = key_of("foreign_keys", dataset.id, name)
                yield Binding(key, "foreign_keys", asset, mentions=named, needs=(own,))
