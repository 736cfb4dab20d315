"""Reads our part of a tenant. It ends with all of it or raises."""

from collections.abc import Iterable

from provisa_dagster.catalogs.collibra import kinds, names
from provisa_dagster.catalogs.collibra import vocabulary as words
from provisa_dagster.catalogs.collibra.api import Api
from provisa_dagster.catalogs.collibra.holdings import Asset, Holdings, Link, Value
from provisa_dagster.catalogs.collibra.marks import Mark, Owner
from provisa_dagster.catalogs.collibra.vocabulary import Family, Row, Vocabulary
from provisa_dagster.catalogs.markup import from_html


class Reader:
    def __init__(self, api: Api, vocabulary: Vocabulary, owner: Owner) -> None:
        self._api = api
        self._vocabulary = vocabulary
        self._owner = owner

    def holdings(self) -> Holdings:
        held = Holdings(self._owner.community)
        if community := self._api.named("/communities", held.community):
            held.community_id = community["id"]
            self.refresh_domains(held)
        domain_names = {row["id"]: name for name, row in held.domains.items()}
        by_id: dict[str, Asset] = {}
        for rows in self._api.each(self.assets_in, domain_names):
            for row in rows:
                asset = by_id[row["id"]] = _asset(row, domain_names.get(row["domain"]["id"]))
                held.by_name[asset.domain, asset.name] = asset
        self._read_marks(held, by_id)
        self.read_contents(held, held.ours)
        return held

    def refresh_domains(self, held: Holdings) -> None:
        rows = self._api.listed("/domains", communityId=held.community_id)
        held.domains = {r["name"]: r for r in rows if r["community"]["id"] == held.community_id}

    def assets_in(self, domain_id: str) -> list[Row]:
        return list(self._api.scanned("/assets", domainId=domain_id))

    def carries_our_mark(self, asset_id: str) -> bool | None:
        """As of now. None if the asset is gone."""
        query = {"assetId": asset_id, "typeIds": self._vocabulary.id_of(words.MARK)}
        page = self._api.get("/attributes", **query) or {}
        if any(map(self.our_mark, page.get("results", ()))):
            return True
        return False if self._api.get(f"/assets/{asset_id}") else None

    def read_contents(self, held: Holdings, by_key: dict[str, Asset]) -> None:
        """Fill in the attributes, relations and tags of these assets."""
        of_kind: dict[str, dict[str, Asset]] = {}
        for key, asset in by_key.items():
            asset.values, asset.links = {}, {}
            of_kind.setdefault(names.split_key(key)[0], {})[str(asset.id)] = asset
        by_id = {str(asset.id): asset for asset in by_key.values()}
        self._read_values(by_id)
        self._api.each(
            lambda wanted: self._read_links(*wanted),
            [
                (relation, end, of_kind.get(kinds.asset_kind(name), {}))
                for name, kind in kinds.KINDS.items()
                for relation, end in kind.relations.items()
                if relation in self._vocabulary
            ],
        )
        if by_id and held.community_id:
            self._read_tags(held.community_id, by_id)

    def _read_marks(self, held: Holdings, by_id: dict[str, Asset]) -> None:
        """From the whole tenant, to find an asset that was renamed or moved."""
        for row in self._api.scanned("/attributes", typeIds=self._vocabulary.id_of(words.MARK)):
            mark, asset_id = self.our_mark(row), row["asset"]["id"]
            if mark is None or mark.key in held.ours:
                continue
            if asset_id not in by_id and (moved := self._api.get(f"/assets/{asset_id}")):
                by_id[asset_id] = _asset(moved, None)
            if asset := by_id.get(asset_id):
                asset.mark, asset.marked_by = mark, row.get("createdBy")
                held.ours[mark.key] = asset

    def our_mark(self, attribute: Row) -> Mark | None:
        mark = Mark.read(self.text(words.MARK, attribute))
        return mark if mark and self._owner.made(mark) else None

    def _read_values(self, by_id: dict[str, Asset]) -> None:
        types = self._vocabulary.names_by_id(
            name
            for name, word in words.WORDS.items()
            if word.family is Family.ATTRIBUTE_TYPE and name != words.MARK
        )
        for row in self._api.about("/attributes", "assetId", list(by_id), typeIds=list(types)):
            asset, name = by_id.get(row["asset"]["id"]), types.get(row["type"]["id"])
            if asset and name:
                authors = (row.get("createdBy"), row.get("lastModifiedBy") or row.get("createdBy"))
                value = Value(row["id"], self.text(name, row), *authors)
                asset.values.setdefault(name, []).append(value)

    def text(self, attribute_type: str, attribute: Row) -> str:
        value = attribute.get("value")
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        text = "" if value is None else str(value)
        return from_html(text) if self._vocabulary.is_html(attribute_type) else text.strip()

    def _read_links(self, relation: str, end: kinds.End, by_id: dict[str, Asset]) -> None:
        type_id = self._vocabulary.id_of(relation)
        for row in self._api.about("/relations", f"{end}Id", list(by_id), relationTypeId=type_id):
            if row["type"]["id"] == type_id and (asset := by_id.get(row[end]["id"])):
                link = Link(row["id"], row[kinds.opposite(end)]["id"], row.get("createdBy"))
                asset.links.setdefault(relation, []).append(link)

    def _read_tags(self, community_id: str, by_id: dict[str, Asset]) -> None:
        def tagged(tag: str) -> Iterable[str]:
            rows = self._api.scanned("/assets", tagNames=tag, communityId=community_id)
            return [row["id"] for row in rows if row["id"] in by_id]

        listed = self._api.listed("/tags", name=names.TAG_PREFIX, nameMatchMode="START")
        tags = [row["name"] for row in listed if row["name"].startswith(names.TAG_PREFIX)]
        for tag, asset_ids in zip(tags, self._api.each(tagged, tags), strict=True):
            for asset_id in asset_ids:
                by_id[asset_id].tags.add(tag)


def _asset(row: Row, domain: str | None) -> Asset:
    status_id = (row.get("status") or {}).get("id")
    return Asset(
        row["name"], domain, row["id"], row.get("displayName"), row["type"]["id"], status_id
    )
