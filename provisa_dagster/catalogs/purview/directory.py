"""What we look up and never create: governance domains, and people in Microsoft Graph."""

from dataclasses import dataclass
from functools import cache, cached_property
from urllib.parse import quote

from provisa_dagster.catalogs.attach import matches
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.catalogs.purview.api import UnifiedApi
from provisa_dagster.transport.failures import Refused, Unauthorized, Unavailable
from provisa_dagster.transport.http import Http

_GRAPH_RIGHT = "give the app the application permission User.Read.All, with an admin's consent"


@dataclass(frozen=True, slots=True)
class Home:
    """Where a product or a term goes, and who owns it there."""

    domain: str
    owners: list[str]
    unresolved: list[str]
    """Why each of the other addresses gave no owner."""


class Directory:
    def __init__(self, api: UnifiedApi, graph: Http) -> None:
        self._api = api
        self._graph = graph
        self._users = cache(self._users_at)
        self._address = cache(self._address_of)

    def domains(self) -> dict[str, list[str]]:
        """Their ids by name. Having read them proves that a later 404 means absent."""
        if isinstance(self._domains, Exception):
            raise Unavailable(f"cannot read the Unified Catalog's domains ({self._domains})")
        return self._domains

    def probe_graph(self) -> None:
        self._list_users({"$top": 1})

    def owners_of(self, entity: Body) -> list[str]:
        """The addresses of a Data Map entity's owners. A group or a former user has none."""
        contacts = (entity.get("contacts") or {}).get("Owner") or ()
        return [address for each in contacts if (address := self._address(each["id"]))]

    def home(self, candidates: list[Body]) -> Home:
        """The first whose domain Purview has."""
        domains = self.domains()
        for candidate in candidates:
            name = candidate["domain"]
            found = [each for match in matches(name, domains) for each in domains[match]]
            if len(found) > 1:
                raise Refused(f"not sent, since {len(found)} governance domains are named {name}")
            if found:
                return self._with_owners(found[0], candidate["owners"])
        names = " or ".join(each["domain"] for each in candidates)
        raise Refused(
            f"not sent to the Unified Catalog, which has no governance domain named {names}; "
            "create it in Purview, and give the app its roles there"
        )

    @cached_property
    def _domains(self) -> dict[str, list[str]] | Exception:
        """A failure is kept too, so that each item does not wait for a dead host in its turn."""
        named: dict[str, list[str]] = {}
        try:
            for domain in self._api.listed("/businessdomains", {"writeOnly": False}):
                named.setdefault(domain.get("name", ""), []).append(domain["id"])
        except (Refused, Unavailable) as error:
            return error
        return named

    def _with_owners(self, domain: str, addresses: list[str]) -> Home:
        found = {address: self._users(address) for address in addresses}
        return Home(
            domain,
            sorted({users[0] for users in found.values() if len(users) == 1}),
            [
                f"Microsoft Graph knows {len(users) or 'no'} users with the address {address}"
                for address, users in found.items()
                if len(users) != 1
            ],
        )

    def _address_of(self, object_id: str) -> str | None:
        path, fields = f"/v1.0/users/{quote(object_id, safe='')}", "mail,userPrincipalName"
        try:
            user = self._graph.json("GET", path, params={"$select": fields})
        except (Refused, Unauthorized) as error:
            if error.status == 404:
                return None
            raise Refused(f"Microsoft Graph refused ({error}); {_GRAPH_RIGHT}") from None
        address: str | None = user.get("mail") or user.get("userPrincipalName")
        return address

    def _users_at(self, address: str) -> list[str]:
        text = "'{}'".format(address.replace("'", "''"))
        return self._list_users({"$filter": f"mail eq {text} or userPrincipalName eq {text}"})

    def _list_users(self, params: Body) -> list[str]:
        try:
            answer = self._graph.json("GET", "/v1.0/users", params=params | {"$select": "id"})
            return [each["id"] for each in answer["value"]]
        except (Refused, Unauthorized) as error:
            raise Refused(f"Microsoft Graph refused ({error}); {_GRAPH_RIGHT}") from None
        except (KeyError, TypeError):
            raise Unavailable("the answer is not Graph's; check `graph_endpoint`") from None
