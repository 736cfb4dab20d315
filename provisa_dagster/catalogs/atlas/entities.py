"""Writes and retires the items that are entities."""

from collections.abc import Iterable, Iterator, Sequence

from provisa_dagster.catalogs.atlas import classifications, kinds, merge
from provisa_dagster.catalogs.atlas.api import Api
from provisa_dagster.catalogs.atlas.merge import linked, name_of
from provisa_dagster.catalogs.atlas.ownership import Owner
from provisa_dagster.catalogs.chunks import chunks
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome, Status
from provisa_dagster.transport.failures import Unavailable

_HISTORY = (
    "it was emptied, renamed and deleted, but {vendor}'s audit log and any copy that someone "
    "deleted earlier still show what it was, until those are purged"
)


class Entities:
    def __init__(self, api: Api, owner: Owner, per_call: int = 50) -> None:
        """A call is one transaction, and a long one makes other writers fail on its locks."""
        self._api = api
        self._owner = owner
        self._per_call = per_call
        self._guids: dict[tuple[str, str], str] = {}

    def written(self, type_name: str) -> dict[str, str]:
        """By qualified name, the guid of each that this connection wrote or found as wanted."""
        return {name: guid for (of, name), guid in self._guids.copy().items() if of == type_name}

    def guids(self, type_name: str, names: Sequence[str]) -> dict[str, str]:
        """By qualified name, of those that are live and ours."""
        known = {name: guid for name in names if (guid := self._guids.get((type_name, name)))}
        read, _ = self._api.named(type_name, (name for name in names if name not in known))
        return known | {name: each["guid"] for name, each in read.items() if self._owner.owns(each)}

    def write(self, items: Sequence[Item]) -> Iterator[Outcome]:
        type_name = kinds.ENTITY_TYPES[items[0].kind]
        found, held = self._read(type_name, items)
        pairs: dict[str, list[tuple[Body, Body | None]]] = {}
        dropped: list[Body] = []
        for item in items:
            head, *columns = item.body["entities"]
            live = found.get(name_of(head))
            if not self._owner.may_write(live):
                yield Outcome.not_ours(item.key)
                continue
            ours = self._our_columns(live, held) if live else {}
            pairs[item.key] = [(head, live), *((c, ours.pop(name_of(c), None)) for c in columns)]
            dropped += ours.values()
        # First, so that a withheld column goes even if the rest is refused.
        self._empty(dropped)
        self._delete(dropped)
        guids = self._upsert([pair for of_item in pairs.values() for pair in of_item])
        for key, of_item in pairs.items():
            for wanted, live in of_item:
                if live:
                    self._classify(wanted["classifications"], live)
            yield Outcome(key, remote_id=guids[type_name, kinds.name_in(key)])

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterator[Outcome]:
        type_name = kinds.ENTITY_TYPES[bindings[0].kind]
        is_table = type_name == kinds.TABLE_TYPE
        found, held = self._read(type_name, bindings)
        done = _HISTORY.format(vendor=self._api.vendor) if withheld and is_table else ""
        going: dict[str, Body] = {}
        for binding in bindings:
            live = found.get(kinds.name_in(binding.key))
            if live is None:
                yield Outcome(binding.key, message=done)
            elif not self._owner.owns(live):
                yield Outcome(binding.key, Status.NOT_OURS)
            elif not is_table and (contents := _contents(live, held)):
                yield self._spare(binding, contents)
            else:
                going[binding.key] = live
        heads = list(going.values())
        self._empty([each for live in heads for each in self._our_columns(live, held).values()])
        self._empty(heads)
        self._delete(heads)
        yield from (Outcome(key, message=done) for key in going)

    def _read(
        self, type_name: str, work: Iterable[Item | Binding]
    ) -> tuple[dict[str, Body], dict[str, Body]]:
        names = (kinds.name_in(each.key) for each in work)
        return self._api.named(type_name, names, contents=type_name == kinds.TABLE_TYPE)

    def _our_columns(self, live: Body, held: dict[str, Body]) -> dict[str, Body]:
        """In a table of ours, a column that is named our way is ours even without its mark."""
        prefix = f"{name_of(live)}/"
        return {
            name_of(each): each
            for each in (_contents(live, held) if live["typeName"] == kinds.TABLE_TYPE else ())
            if name_of(each).startswith(prefix) or self._owner.owns(each)
        }

    def _spare(self, binding: Binding, contents: list[Body]) -> Outcome:
        """Atlas would delete whatever is still in it."""
        left = f"it still holds {name_of(contents[0])}"
        tables = (each for each in contents if each["typeName"] == kinds.TABLE_TYPE)
        if any(map(self._owner.owns, tables)):
            return Outcome(binding.key, Status.BLOCKED, left)
        message = f"the {binding.kind} was left in {self._api.vendor}, since {left}"
        return Outcome(binding.key, message=message)

    def _upsert(self, pairs: list[tuple[Body, Body | None]]) -> dict[tuple[str, str], str]:
        guids = {_identity(wanted): live["guid"] for wanted, live in pairs if live}
        changed = [sent for pair in pairs if (sent := merge.upsert(*pair, self._owner))]
        for group in chunks(changed, self._per_call):
            new = {_identity(e): f"-{n}" for n, e in enumerate(group, 1) if "guid" not in e}
            assigned = self._api.upsert([_numbered(each, new) for each in group])
            if not assigned.keys() >= set(new.values()):
                raise Unavailable("the answer lacks the ids of what was written")
            guids |= {identity: assigned[number] for identity, number in new.items()}
        self._guids.update(guids)
        return guids

    def _classify(self, wanted: classifications.Classified, live: Body) -> None:
        changes = classifications.changes(wanted, live)
        for name in changes.removed:
            self._api.declassify(live["guid"], name)
        if changes.changed:
            self._api.reclassify(live["guid"], changes.changed)
        for each in changes.added:
            self._api.classify(live["guid"], each)

    def _empty(self, entities: Sequence[Body]) -> None:
        for live in entities:
            self._classify({}, live)
        for group in chunks(entities, self._per_call):
            self._api.upsert([merge.emptied(live, self._owner) for live in group])

    def _delete(self, entities: Sequence[Body]) -> None:
        self._api.delete([live["guid"] for live in entities])


def _identity(entity: Body) -> tuple[str, str]:
    return entity["typeName"], name_of(entity)


def _contents(live: Body, held: dict[str, Body]) -> list[Body]:
    ends = linked(live, kinds.CONTENT_LINKS.get(live["typeName"], ""))
    if not all(end["guid"] in held for end in ends):
        raise Unavailable(f"the answer for {name_of(live)} lacks some of what it holds")
    return [held[end["guid"]] for end in ends]


def _numbered(entity: Body, new: dict[tuple[str, str], str]) -> Body:
    """Atlas finds what the same call creates by its negative guid only, never by its name."""
    links = {
        link: {"typeName": end["typeName"], "guid": new[_identity(end)]}
        if isinstance(end, dict) and _identity(end) in new
        else end
        for link, end in entity["relationshipAttributes"].items()
    }
    return {"guid": new.get(_identity(entity))} | entity | {"relationshipAttributes": links}
