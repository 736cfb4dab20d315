"""What to send so that our part of a live asset is as wanted, and no other part moves. Pure.

Atlan keeps what is not sent, so only differences go, and a steward's concurrent edit survives.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from provisa_dagster.catalogs.atlan import kinds
from provisa_dagster.catalogs.atlan.business_mapping import selection
from provisa_dagster.catalogs.atlan.marks import MEMO, as_text, memo_of
from provisa_dagster.catalogs.atlas.merge import is_live, linked
from provisa_dagster.catalogs.atlas.ownership import ENTRY_SOURCE, is_our_entry
from provisa_dagster.catalogs.protocol import Body

_MEMBERS = "dataProductAssetsDSL"
_ON_EVERY_WRITE = ("qualifiedName", "name", _MEMBERS)
_PARENT_LINKS = ("anchor", "parentDomain", "dataDomain")
_TEXT = ("description", "displayName", "assetSourceId", "dataType", "domainGUIDs", "foreignKeyFrom")
_LINKS = frozenset({"table", "view", "foreignKeyFrom"})
"""The links that an asset can stop having."""
_NEW: Body = {"attributes": {}}


@dataclass(slots=True)
class Wanted:
    """Our part of an asset, with Atlan's ids. None clears an attribute or a link."""

    attributes: Body = field(default_factory=dict)
    links: Body = field(default_factory=dict)
    entries: dict[str, list[str]] = field(default_factory=dict)
    """The guids of terms, by a link in which stewards have entries too."""
    tags: Collection[str] | None = None
    """None leaves the tags alone."""
    unsettled: set[str] = field(default_factory=set)
    """Attributes, links and guids to leave as they are, since their other end was not written."""


def remembering(wanted: Wanted, live: Body | None, memo: Body, owners: set[str] | None) -> None:
    """Add to `wanted` the clearing of what we no longer state, its owners, and its memo."""
    before, held = memo_of(live or _NEW), (live or _NEW)["attributes"]
    stated = {*wanted.attributes, *wanted.links} - set(_ON_EVERY_WRITE)
    for name in set(before.get("stated", ())) - stated:
        if name in wanted.unsettled:
            stated.add(name)
        else:
            (wanted.links if name in _LINKS else wanted.attributes)[name] = None
    added = set(before.get("owners", ()))
    if owners is not None:
        theirs = set(held.get("ownerUsers") or ()) - added
        wanted.attributes["ownerUsers"], added = sorted(theirs | owners), owners - theirs
    if extra := wanted.attributes.get("additionalAttributes"):
        wanted.attributes["additionalAttributes"] = (held.get("additionalAttributes") or {}) | extra
    wanted.attributes[MEMO] = as_text(memo | {"stated": sorted(stated), "owners": sorted(added)})


def emptied(kind: str, live: Body, *, stays: bool) -> Wanted:
    """An archived asset can still be read. One that `stays` in use keeps its name and memo."""
    memo, held = memo_of(live), live["attributes"]
    ours = [name for name in _TEXT if name in memo.get("stated", ())]
    shared = kinds.TERM_LINKS if kind == kinds.TERM else [kinds.MEANINGS]
    wanted = Wanted(
        {name: None for name in ours if name not in _LINKS},
        {name: None for name in ours if name in _LINKS},
        {link: [] for link in shared},
        tags=(),
    )
    owners = set(held.get("ownerUsers") or ()) - set(memo.get("owners", ()))
    wanted.attributes["ownerUsers"] = sorted(owners)
    if not stays:
        # Distinct, since Atlan refuses two terms or products of one name.
        name = f"retired {live['guid'][-12:]}"
        wanted.attributes |= {"name": name, MEMO: as_text({"id": memo.get("id")})}
    if kind == kinds.PRODUCT:
        wanted.attributes[_MEMBERS] = selection(())
    return wanted


def difference(wanted: Wanted, live: Body | None, our_tags: Collection[str]) -> Body:
    """The parts of a bulk write that would change something; empty when all is as wanted."""
    live = live or _NEW
    held = live["attributes"]
    appended, removed = _entries(wanted, live)
    tagged = {
        each["typeName"]
        for each in live.get("classifications") or ()
        if each.get("entityGuid", live["guid"]) == live["guid"]  # any other is inherited
    }
    due = tagged if wanted.tags is None else set(wanted.tags)
    parts = {
        "attributes": {
            name: value
            for name, value in wanted.attributes.items()
            if value != held.get(name) and _comparable(value) != _comparable(held.get(name))
        },
        "relationshipAttributes": {
            link: ends
            for link, ends in wanted.links.items()
            if _guids(ends) != _guids(linked(live, link))
        },
        "appendRelationshipAttributes": appended,
        "removeRelationshipAttributes": removed,
        # Left to propagate, `masked` would flow along lineage to views that are not masked.
        "addOrUpdateClassifications": [
            {"typeName": tag, "propagate": False} for tag in sorted(due - tagged)
        ],
        "removeClassifications": [{"typeName": t} for t in sorted(tagged - due) if t in our_tags],
    }
    return {name: part for name, part in parts.items() if part}


def update(live: Body, changes: Body) -> Body:
    """`changes` with all that Atlan wants on every write. It also restores an archived asset."""
    held = live["attributes"]
    always = {name: held[name] for name in _ON_EVERY_WRITE if held.get(name)}
    if not is_live(live) and held.get("daapStatus"):
        always["daapStatus"] = "Draft" if held["daapStatus"] == "Archived" else held["daapStatus"]
    related = live.get("relationshipAttributes") or {}
    parents = {link: reference(related[link]) for link in _PARENT_LINKS if related.get(link)}
    return changes | {
        "typeName": live["typeName"],
        "guid": live["guid"],
        "status": "ACTIVE",
        "attributes": always | changes.get("attributes", {}),
        "relationshipAttributes": parents | changes.get("relationshipAttributes", {}),
    }


def reference(entity: Mapping[str, str]) -> Body:
    return {"typeName": entity["typeName"], "guid": entity["guid"]}


def _entries(wanted: Wanted, live: Body) -> tuple[Body, Body]:
    appended, removed = {}, {}
    own_name = live["attributes"].get("name", "")
    for link, due in wanted.entries.items():
        held = {end["guid"]: end for end in linked(live, link)}
        if new := [_entry(link, guid) for guid in due if guid not in held]:
            appended[link] = new
        if stale := [
            reference(end)
            for guid, end in held.items()
            if is_our_entry(end)
            and guid not in due
            and guid not in wanted.unsettled
            and not (link in kinds.MUTUAL_LINKS and end.get("displayText", "") < own_name)
        ]:
            removed[link] = stale
    return appended, removed


def _entry(link: str, guid: str) -> Body:
    relationship = kinds.RELATIONSHIP_TYPES[link]
    return {
        "typeName": kinds.TYPES[kinds.TERM],
        "guid": guid,
        "relationshipType": relationship,
        "relationshipAttributes": {
            "typeName": relationship,
            "attributes": {"source": ENTRY_SOURCE},
        },
    }


def _comparable(value: object) -> object:
    """Atlan keeps lists as sets, and reads an unset attribute as false, 0 or empty."""
    return (sorted(value) if isinstance(value, list) else value) or None


def _guids(ends: Body | list[Body] | None) -> set[str]:
    return {end["guid"] for end in ([ends] if isinstance(ends, dict) else ends or ())}
