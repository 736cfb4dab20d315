"""Each member's contract, through OpenMetadata's ODCS import."""

from provisa_dagster.catalogs.attach import matches
from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.api import Api, Memo
from provisa_dagster.catalogs.openmetadata.contract_form import ENTITY_STATUS
from provisa_dagster.catalogs.openmetadata.locator import Locator
from provisa_dagster.catalogs.openmetadata.marks import Owner, plain
from provisa_dagster.catalogs.protocol import Binding, Body, Item, Outcome


class Contracts:
    def __init__(self, api: Api, locator: Locator, owner: Owner) -> None:
        self._api = api
        self._locator = locator
        self._owner = owner
        self._listing: Memo[dict[str, Body]] = Memo()
        self._written: set[str] = set()

    def by_table_id(self, *, afresh: bool = False) -> dict[str, Body]:
        return self._listing.get(
            names.CONTRACT,
            lambda: {each["entity"]["id"]: each for each in self._api.listed(names.CONTRACT)},
            lambda _: afresh,
        )

    def write(self, item: Item, binding: Binding | None) -> Outcome:
        (table_key,) = item.needs
        table = self._locator.live(table_key)
        live = self.by_table_id().get(table["id"], {})
        protected = names.kind_in(table_key) == names.ATTACHED and not self._owner.adopts
        if live and protected and not self._owner.owns(live, binding):
            return Outcome(item.key, message="it keeps the contract it has, in place of ours")
        self._written.add(table["id"])
        contract = _spelled_as(table, item.body)
        # The import keeps only part of a contract, so the mark carries a digest of the whole.
        text, claims = contract["description"]["purpose"], {"contract": [names.digest(contract)]}
        description = self._owner.describe(live, text, claims)
        if not _holds(live, contract, description):
            live = self._api.http.json(
                "PUT",
                "dataContracts/odcs",
                params={"entityId": table["id"], "entityType": "table", "mode": "replace"},
                json=contract | {"description": {"purpose": description}},
            )
            # A bot's import leaves the old description.
            self._api.update(
                names.CONTRACT,
                live,
                lambda now: {"description": self._owner.describe(now, text, claims)},
            )
        return Outcome(item.key, remote_id=live["id"])

    def retire(self, binding: Binding) -> Outcome:
        (table_key,) = names.ends_in(binding.key)
        table = self._locator.present(table_key)
        if table and table["id"] not in self._written:
            for live in list(self._api.listed(names.CONTRACT, entity=table["id"], include="all")):
                if live["entity"]["id"] == table["id"] and self._owner.owns(live, binding):
                    # Only a hard delete takes its columns and past versions along.
                    self._api.delete(names.CONTRACT, live, hard=True, recursive=True)
        return Outcome(binding.key)


def _spelled_as(table: Body, contract: Body) -> Body:
    """The import refuses a property that is not exactly the name of a column."""
    columns = dict.fromkeys(column["name"] for column in table["columns"])
    (described,) = contract["schema"]
    properties = {
        match[0]: each | {"name": match[0]}
        for each in described["properties"]
        if len(match := matches(each["name"], columns)) == 1
    }
    renamed = {"name": table["name"], "properties": list(properties.values())}
    return contract | {"schema": [described | renamed]}


def _holds(live: Body, contract: Body, description: str) -> bool:
    def outline(columns: list[Body]) -> list[tuple[str, str]]:
        return [(each["name"], plain(each.get("description"))) for each in columns]

    return (
        live.get("description") == description
        and live.get("entityStatus") == ENTITY_STATUS[contract["status"]]
        and outline(live.get("schema") or []) == outline(contract["schema"][0]["properties"])
    )
