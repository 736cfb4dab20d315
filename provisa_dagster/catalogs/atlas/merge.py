"""What to send so that our part of a live entity is as wanted, and no other part moves. Pure."""

from provisa_dagster.catalogs.atlas import classifications, descriptions, kinds, owners
from provisa_dagster.catalogs.atlas.ownership import ORG, Owner
from provisa_dagster.catalogs.protocol import Body

_STATED = "provisaStated"
"""Which of `_SHARED` hold our text, and so are ours to clear."""
_SHARED = ("description", "displayName")
_EMPTIED = (*_SHARED, "owner", "userDescription", "name_path", "data_type")
_RETIRED = "retired"


def name_of(entity: Body) -> str:
    """The qualified name of an entity, or of what a reference points at."""
    holder = entity.get("attributes") or entity.get("uniqueAttributes") or entity
    return str(holder.get("qualifiedName", ""))


def is_live(entry: Body) -> bool:
    """Atlas's answers include deleted entities, and links that are deleted or lead to one."""
    states = ("status", "entityStatus", "relationshipStatus")
    return all(entry.get(state, "ACTIVE") == "ACTIVE" for state in states)


def linked(live: Body, link: str) -> list[Body]:
    held = (live.get("relationshipAttributes") or {}).get(link) or []
    return list(filter(is_live, held if isinstance(held, list) else [held]))


def upsert(wanted: Body, live: Body | None, owner: Owner) -> Body | None:
    """The entity to send; None when the live one needs no change but to its classifications."""
    held = (live or {}).get("attributes") or {}
    marks = (live or {}).get("customAttributes") or {}
    attributes, listed = _attributes(wanted, live or {}), ""
    if "owner" in attributes:
        stated = wanted.get("owners", [])
        attributes["owner"], listed = owners.merged(attributes["owner"], stated, live or {})
    sent = {
        "typeName": wanted["typeName"],
        "attributes": attributes,
        "relationshipAttributes": wanted["links"],
        "customAttributes": _marks(attributes, marks, owner, listed),
    }
    if live is None:
        # Only a create takes classifications.
        return sent | {"classifications": classifications.as_sent(wanted["classifications"])}
    links = {
        link: _with_theirs(ends, linked(live, link), owner) if isinstance(ends, list) else ends
        for link, ends in wanted["links"].items()
    }
    is_held = (
        sent["customAttributes"] == marks
        and all(held.get(name) == value for name, value in attributes.items())
        and all(_names(ends) == _names(linked(live, link)) for link, ends in links.items())
    )
    return None if is_held else sent | {"guid": live["guid"], "relationshipAttributes": links}


def emptied(live: Body, owner: Owner) -> Body:
    """Atlas shows a deleted entity, name and all, and never revives one. This keeps nothing."""
    held, parent = live["attributes"], kinds.PARENT_LINKS.get(live["typeName"], "")
    attributes: Body = {name: None for name in _EMPTIED if name in held}
    attributes |= {"qualifiedName": owner.names.retired(live["guid"]), "name": _RETIRED}
    if "rdbms_type" in held:
        attributes["rdbms_type"] = _RETIRED
    links = {parent: _by_guid(ends[0])} if (ends := linked(live, parent)) else {}
    return {
        "typeName": live["typeName"],
        "guid": live["guid"],
        "attributes": attributes,
        "relationshipAttributes": links,
        "customAttributes": _marks({}, live.get("customAttributes") or {}, owner),
    }


def _attributes(wanted: Body, live: Body) -> Body:
    stated, ours = (
        wanted["attributes"],
        (live.get("customAttributes") or {}).get(_STATED, "").split(),
    )
    left = {name for name in _SHARED if stated.get(name) is None and name not in ours}
    attributes = {name: value for name, value in stated.items() if name not in left}
    if wanted.get("locked"):
        return descriptions.as_locked(attributes, live, is_ours="description" in ours)
    return attributes


def _marks(attributes: Body, live: Body, owner: Owner, listed: str = "") -> Body:
    """Sending custom attributes replaces them all, so other people's go along."""
    ours = {
        ORG: owner.org,
        _STATED: " ".join(name for name in _SHARED if attributes.get(name)),
        owners.MARK: listed,
    }
    return {name: value for name, value in (live | ours).items() if value or name not in ours}


def _with_theirs(ours: list[Body], live: list[Body], owner: Owner) -> list[Body]:
    """Sending a list replaces it, so the ends that someone drew to their own assets go along."""
    theirs = (end for end in live if not name_of(end).startswith(owner.names.prefix))
    return ours + [_by_guid(end) | {"uniqueAttributes": _unique(end)} for end in theirs]


def _unique(end: Body) -> Body:
    return {"qualifiedName": name_of(end)}


def _by_guid(end: Body) -> Body:
    return {"typeName": end["typeName"], "guid": end["guid"]}


def _names(ends: Body | list[Body]) -> set[str]:
    return set(map(name_of, ends if isinstance(ends, list) else [ends]))
