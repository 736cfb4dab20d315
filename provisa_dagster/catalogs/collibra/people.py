"""Responsibilities. They go through the core API, which adds one without replacing the rest."""

from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote

from provisa_dagster.catalogs.collibra.api import Api
from provisa_dagster.catalogs.collibra.vocabulary import Vocabulary

Holders = Mapping[str, Sequence[str]]
"""Addresses, by role."""


class People:
    def __init__(self, api: Api, vocabulary: Vocabulary, user_id: str) -> None:
        self._api = api
        self._vocabulary = vocabulary
        self._user_id = user_id
        self._users: dict[str, str | None] = {}

    def lacking(self, holders: Holders) -> Iterator[str]:
        for role, addresses in holders.items():
            if role not in self._vocabulary:
                yield f"nobody is made {role}: {self._vocabulary.remedy(role)}"
            else:
                for address in addresses:
                    if self._user(address) is None:
                        yield f"{address} is not made {role}: Collibra has no user of that address"

    def assign(
        self, resource_type: str, resource_id: str, roles: Sequence[str], holders: Holders
    ) -> list[str]:
        """Make those that we gave in these roles equal to `holders`. Returns warnings."""
        role_names = self._vocabulary.names_by_id(roles)
        wanted = {
            (role_id, user)
            for role_id, role in role_names.items()
            for user in map(self._user, holders.get(role, ()))
            if user
        }
        rows = self._api.listed(
            "/responsibilities", resourceIds=resource_id, includeInherited=False
        )
        live = {
            (row["role"]["id"], row["owner"]["id"]): row
            for row in rows
            if row["role"]["id"] in role_names
            and (row.get("baseResource") or {}).get("id") == resource_id
        }
        for (role_id, user), row in live.items():
            # Our own account may hold its rights through such a role.
            if (role_id, user) not in wanted and row.get("createdBy") == self._user_id != user:
                self._api.http.request("DELETE", f"/responsibilities/{row['id']}", accept=(404,))
        resource = {"resourceId": resource_id, "resourceType": resource_type}
        for role_id, user in sorted(wanted - live.keys()):
            body = {"roleId": role_id, "ownerId": user, **resource}
            self._api.http.request("POST", "/responsibilities", json=body, idempotent=False)
        return list(self.lacking(holders))

    def _user(self, address: str) -> str | None:
        if address not in self._users:
            user = self._api.get(f"/users/email/{quote(address, safe='')}")
            self._users[address] = user["id"] if user else None
        return self._users[address]
