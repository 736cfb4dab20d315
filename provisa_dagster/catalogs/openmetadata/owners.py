"""The users that we make owners, beside the owners that stewards chose."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.names import USER
from provisa_dagster.catalogs.openmetadata.patches import reference, references, set_directly
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.snapshot.types import Person
from provisa_dagster.transport.failures import Refused

MADE_UP = "@provisa.invalid"


class Ownership(NamedTuple):
    owners: Sequence[Body] | None
    """All that the entity should have."""
    claimed: list[str]
    """The names of the users that we added."""
    notes: list[str]


def addresses(people: Iterable[Person]) -> list[str]:
    return sorted({_address(person.handle) for person in people})


def their_owners(live: Body, claimed: Collection[str]) -> list[Body]:
    direct = set_directly(live.get("owners"))
    return [each for each in direct if each["type"] != USER or each["name"] not in claimed]


def merged_owners(
    wanted: Sequence[str], live: Body, claimed: Collection[str], user_at: Callable[[str], Body]
) -> Ownership:
    theirs = their_owners(live, claimed)
    # An owner that was read back from here by name, as a team is, is there already.
    present = {_address(each["name"]) for each in theirs}
    wanted = [address for address in wanted if address not in present]
    users, notes = [], []
    if wanted and any(each["type"] == "team" for each in theirs):
        wanted, notes = [], ["a team owns it, and OpenMetadata lets no user own it beside a team"]
    for address in wanted:
        try:
            users.append(user_at(address))
        except Refused as error:
            notes.append(f"{address} is not made an owner ({error})")
    added = [user for user in users if user["id"] not in {each["id"] for each in theirs}]
    owners = references(live.get("owners"), theirs + [reference(user, USER) for user in added])
    return Ownership(owners, [user["name"] for user in added], notes)


def _address(name: str) -> str:
    """A user needs an address. One that we make up can reach no mailbox."""
    return (name if "@" in name else _local_part(name) + MADE_UP).lower()


def _local_part(name: str) -> str:
    safe = "".join(each for each in name if each.isascii() and (each.isalnum() or each in "._-"))
    return name if safe == name and len(name) <= 64 else f"{safe[:50]}{names.digest(name)}"
