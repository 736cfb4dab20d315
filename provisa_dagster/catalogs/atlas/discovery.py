"""Finds the entities that carry our mark, with no help from the store."""

from collections.abc import Callable, Iterable, Iterator

from provisa_dagster.catalogs.atlas import kinds
from provisa_dagster.catalogs.atlas.api import Api
from provisa_dagster.catalogs.atlas.entities import Entities
from provisa_dagster.catalogs.atlas.merge import linked, name_of
from provisa_dagster.catalogs.atlas.names import Names
from provisa_dagster.catalogs.atlas.ownership import Owner
from provisa_dagster.catalogs.protocol import Binding, Body
from provisa_dagster.names import mentions

Search = Callable[[str, str], Iterable[str]]
"""From a type and a prefix to qualified names."""

_KINDS = {type_name: kind for kind, type_name in kinds.ENTITY_TYPES.items()}
_ONWARD = {
    kinds.INSTANCE_TYPE: ("databases",),
    kinds.DATABASE_TYPE: ("tables",),
    kinds.TABLE_TYPE: ("inputToProcesses", "outputFromProcesses"),
    kinds.PROCESS_TYPE: (),
}


def owned_entities(api: Api, search: Search, entities: Entities, owner: Owner) -> Iterator[Binding]:
    """Search lags, so links are followed too, from each source down.

    Each find is confirmed by a direct read, unless this connection has just made one.
    """
    prefix = owner.names.prefix
    reached: list[str] = []
    for type_name in _KINDS:
        written = entities.written(type_name)
        names = dict.fromkeys((*written, *search(type_name, prefix), *reached))
        is_container = type_name in (kinds.INSTANCE_TYPE, kinds.DATABASE_TYPE)
        settled = {} if is_container else written
        for name, guid in settled.items():
            yield _binding(
                {"typeName": type_name, "guid": guid, "qualifiedName": name}, owner.names
            )
        found, _ = api.named(type_name, (name for name in names if name not in settled))
        ours = [each for each in found.values() if owner.owns(each)]
        yield from (_binding(each, owner.names) for each in ours)
        ends = (end for each in ours for link in _ONWARD[type_name] for end in linked(each, link))
        reached = [name for name in map(name_of, ends) if name.startswith(prefix)]


def _binding(live: Body, names: Names) -> Binding:
    name, kind = name_of(live), _KINDS[live["typeName"]]
    if live["typeName"] == kinds.PROCESS_TYPE:
        return _process_binding(live, names)
    segments = names.segments(name)
    asset = ".".join(segments) or name
    mention = mentions.table if kind == kinds.TABLE else mentions.source
    parents = linked(live, kinds.PARENT_LINKS.get(live["typeName"], ""))
    return Binding(
        kinds.key(kind, name),
        kind,
        asset,
        live["guid"],
        mentions=frozenset([mention(asset)] if segments else ()),
        needs=tuple(kinds.key(_KINDS[each["typeName"]], name_of(each)) for each in parents),
        locks=(names.source(segments[0]) if segments else name,),
    )


def _process_binding(live: Body, names: Names) -> Binding:
    name = name_of(live)
    kind = kinds.LINEAGE if names.process_kind(name) == kinds.LINEAGE else kinds.COLUMN_LINEAGE
    ends = [name_of(end) for link in ("outputs", "inputs") for end in linked(live, link)]
    paths = {end: segments for end in ends if len(segments := names.segments(end)) >= 3}
    tables = [".".join(segments[:3]) for segments in paths.values()]
    named = map(mentions.table_with_columns, tables, (each[3:] for each in paths.values()))
    return Binding(
        kinds.key(kind, name),
        kind,
        tables[0] if tables else name,
        live["guid"],
        mentions=frozenset[str]().union(*named),
        needs=tuple({kinds.key(kinds.TABLE, "/".join(end.split("/")[:4])) for end in paths}),
        locks=(kinds.LINEAGE,),
    )
