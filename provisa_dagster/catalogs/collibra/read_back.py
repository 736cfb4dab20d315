"""What others say of one table and its columns, read by id and not with the whole community."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from provisa_dagster.catalogs.collibra import names
from provisa_dagster.catalogs.collibra import vocabulary as words
from provisa_dagster.catalogs.collibra.marks import Mark
from provisa_dagster.catalogs.collibra.tenant import Tenant
from provisa_dagster.catalogs.collibra.vocabulary import Row
from provisa_dagster.catalogs.protocol import Bindings
from provisa_dagster.catalogs.readback import Described, Readout, Unread
from provisa_dagster.snapshot.types import Table


@dataclass(frozen=True, slots=True)
class _Marked:
    id: str
    mark: Mark
    our_accounts: frozenset[str]
    descriptions: list[Row]


class TableReader:
    def __init__(self, tenant: Tenant) -> None:
        self._tenant = tenant
        self._api = tenant.api
        self._vocabulary = tenant.vocabulary

    def read(self, table: Table, bound: Bindings) -> Readout | Unread:
        key, missing = names.key("table", names.table(table)), Unread.not_there(table.name)
        for asset_id in self._candidates(table, bound[key].remote_id if key in bound else None):
            asset = self._marked(asset_id)
            if asset is None or asset.mark.key != key:
                missing = Unread.not_ours(table.name)
            elif not asset.mark.retired:
                itself = self._said(asset, list(self._owners(asset)))
                return Readout(table.name, itself, self._columns(table, asset))
        return missing

    def _candidates(self, table: Table, last_id: str | None) -> Iterator[str]:
        """The id comes first, since a steward may have renamed or moved the asset."""
        if last_id and self._api.get(f"/assets/{last_id}"):
            yield last_id
        if community := self._api.named("/communities", self._tenant.owner.community):
            query = {"name": names.table(table), "nameMatchMode": "EXACT"}
            rows = self._api.scanned("/assets", communityId=community["id"], **query)
            yield from (row["id"] for row in rows)

    def _columns(self, table: Table, asset: _Marked) -> dict[str, Described]:
        served = {names.key("column", names.column(table, c.name)): c.name for c in table.columns}
        parts = [row["source"]["id"] for row in self._links_to(asset, words.PART_OF_TABLE)]
        found = {
            served[each.mark.key]: each
            for each in self._api.each(self._marked, parts)
            if each and each.mark.key in served and not each.mark.retired
        }
        said = self._api.each(lambda column: self._said(column, []), found.values())
        return dict(zip(found, said, strict=True))

    def _marked(self, asset_id: str) -> _Marked | None:
        mark_type, described = map(self._vocabulary.id_of, (words.MARK, words.DESCRIPTION))
        query = {"assetId": asset_id, "typeIds": [mark_type, described]}
        rows = list(self._api.scanned("/attributes", **query))
        for row in rows:
            if row["type"]["id"] == mark_type and (mark := self._tenant.reader.our_mark(row)):
                accounts = frozenset(filter(None, (self._tenant.user_id, row.get("createdBy"))))
                descriptions = [each for each in rows if each["type"]["id"] == described]
                return _Marked(asset_id, mark, accounts, descriptions)
        return None

    def _said(self, asset: _Marked, owners: list[str | None]) -> Described:
        """An asset can have several descriptions, and then a steward's are the ones to hear."""
        theirs = [
            row
            for row in asset.descriptions
            if (row.get("lastModifiedBy") or row.get("createdBy")) not in asset.our_accounts
        ]
        texts = (
            self._tenant.reader.text(words.DESCRIPTION, r) for r in theirs or asset.descriptions
        )
        tags = (row["name"] for row in self._api.http.json("GET", f"/assets/{asset.id}/tags"))
        return Described.of(
            "\n\n".join(filter(None, texts)),
            owners=owners,
            tags=(name for name in tags if not name.startswith(names.TAG_PREFIX)),
            terms=(
                self._term_name(row["source"]["id"])
                for row in self._links_to(asset, words.REPRESENTS)
                if row.get("createdBy") not in asset.our_accounts
            ),
        )

    def _links_to(self, asset: _Marked, relation: str) -> list[Row]:
        if relation not in self._vocabulary:
            return []
        type_id = self._vocabulary.id_of(relation)
        return list(self._api.scanned("/relations", relationTypeId=type_id, targetId=asset.id))

    def _term_name(self, asset_id: str) -> str | None:
        if ours := self._marked(asset_id):
            return unquote(names.split_key(ours.mark.key)[1])
        term = self._api.get(f"/assets/{asset_id}")
        return f"{term['domain']['name']}.{term['name']}" if term else None

    def _owners(self, asset: _Marked) -> Iterator[str | None]:
        roles = self._vocabulary.names_by_id([words.OWNER, words.STEWARD])
        for row in self._api.listed(
            "/responsibilities", resourceIds=asset.id, includeInherited=False
        ):
            if row["role"]["id"] in roles and row.get("createdBy") not in asset.our_accounts:
                holder = row["owner"]["id"]
                if user := self._api.get(f"/users/{holder}"):
                    yield user.get("emailAddress") or user.get("userName")
                elif group := self._api.get(f"/userGroups/{holder}"):
                    yield group.get("name")
