"""The least that makes a live asset equal to an item. Pure.

An import replaces every list that a command names. So a command names only the attributes that
differ, and whatever must leave others' entries in place is done by id through the core API.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from provisa_dagster.catalogs.collibra import kinds, names
from provisa_dagster.catalogs.collibra import vocabulary as words
from provisa_dagster.catalogs.collibra.holdings import Asset, Holdings
from provisa_dagster.catalogs.collibra.marks import Mark
from provisa_dagster.catalogs.collibra.vocabulary import Row, Vocabulary
from provisa_dagster.catalogs.markup import as_html
from provisa_dagster.catalogs.protocol import Body


@dataclass(slots=True)
class Change:
    asset: Asset
    mark: Mark | None = None
    """What the asset is to carry; None for an aspect."""
    command: Row = field(default_factory=dict)
    stale_values: list[str] = field(default_factory=list)
    stale_links: list[str] = field(default_factory=list)
    edits: dict[str, str] = field(default_factory=dict)
    """New text, by the id of the attribute."""
    stale_tags: set[str] = field(default_factory=set)
    new_tags: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Comparer:
    """Raises `Refused` for an item whose asset type or attribute type the tenant lacks."""

    held: Holdings
    vocabulary: Vocabulary
    user_id: str

    def of_asset(self, asset: Asset, body: Body, mark: Mark) -> Change:
        change = self.of_contents(asset, names.split_key(mark.key)[0], body)
        self._mark(change, mark)
        command, tags = change.command, set(body["tags"])
        if asset.id and (asset.name, asset.domain) != (body["name"], body["domain"]):
            command.update(name=body["name"], domain=self.held.domain_reference(body["domain"]))
        if asset.display_name != body["displayName"]:
            command["displayName"] = body["displayName"]
        if asset.type_id != (type_id := self.vocabulary.id_of(body["type"])):
            command["type"] = {"id": type_id}
        # Otherwise the status is the stewards' to move along.
        returning = asset.mark is not None and asset.mark.retired
        if returning or (body["type"] == words.TERM and not asset.id):
            command["status"] = {"id": self.vocabulary.id_of(words.LIVE)}
        if asset.id:
            change.new_tags, change.stale_tags = tags - asset.tags, asset.tags - tags
        elif tags:
            command["tags"] = sorted(tags)  # a new asset has no steward's tag to lose
        return change

    def of_retirement(self, asset: Asset, mark: Mark) -> Change:
        change = self.of_contents(asset, names.split_key(mark.key)[0], {})
        self._mark(change, mark)
        change.command["status"] = {"id": self.vocabulary.id_of(words.RETIRED)}
        change.stale_tags = asset.tags
        return change

    def of_contents(self, asset: Asset, kind: str, body: Body) -> Change:
        change = Change(asset)
        texts: Mapping[str, str] = body.get("attributes", {})
        for name in kinds.KINDS[kind].attributes:
            is_locked = name == words.DESCRIPTION and body.get("locked")
            if is_locked and any(value.text for value in asset.values.get(name, ())):
                continue
            if name in texts:
                self._state(change, name, texts[name])
            else:
                self._unstate(change, name)
        for relation, end in kinds.KINDS[kind].relations.items():
            self._link(change, relation, end, body.get("links", {}).get(relation, ()))
        return change

    def is_ours(self, asset: Asset, author: str | None) -> bool:
        """The mark's author counts too: it is whom this tenant credits with our imports."""
        return author is not None and author in (self.user_id, asset.marked_by)

    def _mark(self, change: Change, mark: Mark) -> None:
        change.mark = mark
        if change.asset.mark != mark:
            self._set(change, words.MARK, mark.text())

    def _state(self, change: Change, name: str, text: str) -> None:
        asset = change.asset
        values = asset.values.get(name, [])
        ours = [
            value
            for value in values
            if self.is_ours(asset, value.created_by) or self.is_ours(asset, value.modified_by)
        ]
        kept = next((value for value in values if value.text == text), None)
        if kept is None and 0 < len(ours) < len(values):
            kept = ours[0]
            change.edits[kept.id] = self._encoded(name, text)
        if kept is None:
            self._set(change, name, text)
        else:
            change.stale_values += [value.id for value in ours if value is not kept]

    def _unstate(self, change: Change, name: str) -> None:
        """Take back what we wrote. A description that a steward has reworded since is theirs."""
        asset, our_own = change.asset, words.is_our_own(name)
        if our_own or (asset.mark and name in asset.mark.stated):
            change.stale_values += [
                value.id
                for value in asset.values.get(name, ())
                if self.is_ours(asset, value.modified_by)
                or (our_own and self.is_ours(asset, value.created_by))
            ]

    def _set(self, change: Change, name: str, text: str) -> None:
        type_id = self.vocabulary.id_of(name)
        change.command.setdefault("attributes", {})[type_id] = [
            {"value": self._encoded(name, text)}
        ]

    def _encoded(self, name: str, text: str) -> str:
        return as_html(text) if self.vocabulary.is_html(name) else text

    def _link(self, change: Change, relation: str, end: kinds.End, keys: Sequence[str]) -> None:
        if relation not in self.vocabulary:
            if keys:
                change.warnings.append(f"not linked: {self.vocabulary.remedy(relation)}")
            return
        asset, ours = change.asset, self.held.ours
        if absent := [names.split_key(key)[1] for key in keys if key not in ours]:
            change.warnings.append(f"not linked to the unpublished {', '.join(absent)}")
        others = [ours[key] for key in keys if key in ours]
        links = asset.links.get(relation, [])
        wanted, present = {other.id for other in others}, {link.other_id for link in links}
        change.stale_links += [
            link.id
            for link in links
            if link.other_id not in wanted and self.is_ours(asset, link.created_by)
        ]
        if new := [self.held.reference(other) for other in others if other.id not in present]:
            side = f"{self.vocabulary.id_of(relation)}:{kinds.opposite(end).upper()}"
            change.command.setdefault("relations", {})[side] = new
