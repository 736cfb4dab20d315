"""A product's schema and its share."""

from collections.abc import Iterator
from typing import NamedTuple

from provisa_dagster.catalogs.protocol import Binding, Item, Outcome, Status
from provisa_dagster.catalogs.snowflake_horizon import sql
from provisa_dagster.catalogs.snowflake_horizon.home import Home, named_by, share_of
from provisa_dagster.catalogs.snowflake_horizon.quoting import parts_of, quoted
from provisa_dagster.catalogs.snowflake_horizon.session import Row, Session
from provisa_dagster.catalogs.warehouse.descriptions import unmarked
from provisa_dagster.transport.failures import Refused

_GRANTED_AS = {
    "MATERIALIZED_VIEW": "VIEW",
    "VIEW": "VIEW",
    "TABLE": "TABLE",
    "EXTERNAL_TABLE": "EXTERNAL TABLE",
    "ICEBERG_TABLE": "ICEBERG TABLE",
    "DYNAMIC_TABLE": "DYNAMIC TABLE",
    "SCHEMA": "SCHEMA",
}


class Grant(NamedTuple):
    privilege: str
    kind: str
    name: tuple[str, ...]


class Schemas:
    def __init__(self, session: Session, home: Home) -> None:
        self._session = session
        self._home = home

    def write(self, item: Item, last: Binding) -> Outcome:
        (stem,) = named_by(item.key)
        live, name = self._find(stem), self._home.name(stem)
        claimed = _claim(self._session, self._home, item, name, live)
        return Outcome(item.key) if claimed else Outcome.not_ours(item.key)

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        (stem,) = named_by(binding.key)
        if (live := self._find(stem)) is None:
            return Outcome(binding.key)
        if not self._home.owns(mark_of(live)):
            return Outcome(binding.key, Status.NOT_OURS)
        name = self._home.name(stem)
        if not self._session.run(f"SHOW OBJECTS IN SCHEMA {name}"):
            self._session.run(sql.drop("SCHEMA", name))
            return Outcome(binding.key)
        if any(views_of_ours(self._session, self._home, stem)):
            raise Refused(f"the schema {name} still holds a view that could not be retired")
        return Outcome(binding.key, message=f"the schema {name} stays, with what others put in it")

    def _find(self, stem: str) -> Row | None:
        return self._session.find("SCHEMAS", stem, f"IN DATABASE {self._home.name()}")


class Shares:
    def __init__(self, session: Session, home: Home) -> None:
        self._session = session
        self._home = home

    def write(self, item: Item, last: Binding) -> Outcome:
        (stem,) = named_by(item.key)
        live, home = self.find(stem), self._home
        if (live and not self._is_here(live)) or not _claim(
            self._session, home, item, quoted(share_of(stem)), live
        ):
            return Outcome.not_ours(item.key)
        granted = self.grants(stem) if live else []
        usage = [
            Grant("USAGE", "DATABASE", (home.database,)),
            Grant("USAGE", "SCHEMA", (home.database, stem)),
        ]
        for each in usage:
            if each not in granted:
                self._session.run(sql.grant(each.privilege, each.kind, quoted(*each.name), stem))
        others = [each for each in granted if each not in usage]
        return Outcome(item.key, message="; ".join(self._revoke_strays(stem, others)))

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        (stem,) = named_by(binding.key)
        if live := self.find(stem):
            if not self.is_ours(live):
                return Outcome(binding.key, Status.NOT_OURS)
            self._session.run(sql.drop("SHARE", quoted(share_of(stem))))
        return Outcome(binding.key)

    def find(self, stem: str) -> Row | None:
        live = self._session.find("SHARES", share_of(stem))
        if live is None and self.grants(stem):
            raise Refused(
                f"the share {share_of(stem)} exists, but SHOW SHARES does not list it; "
                "the role must own it, and needs IMPORT SHARE on the account"
            )
        return live

    def is_ours(self, share: Row) -> bool:
        return self._home.owns(mark_of(share)) and self._is_here(share)

    def grants(self, stem: str) -> list[Grant]:
        rows = self._session.listed(f"SHOW GRANTS TO SHARE {quoted(share_of(stem))}")
        return [Grant(r["privilege"], r["granted_on"], (*parts_of(r["name"]),)) for r in rows]

    def _is_here(self, share: Row) -> bool:
        """Names of shares span the account, so the same org may have this one elsewhere."""
        return parts_of(share["database_name"] or "") in ([], [self._home.database])

    def _revoke_strays(self, stem: str, granted: list[Grant]) -> Iterator[str]:
        """A view of ours leaves the share with its own item, so the mass-retire guard holds."""
        if not granted:
            return
        views = views_of_ours(self._session, self._home, stem)
        ours = {(self._home.database, stem, name) for name, _, _ in views}
        strays = (each for each in granted if each.name not in ours)
        for privilege, kind, parts in sorted(strays, key=lambda each: -len(each.name)):
            name = quoted(*parts)
            if kind in _GRANTED_AS and privilege in ("SELECT", "USAGE"):
                self._session.run(sql.revoke(privilege, _GRANTED_AS[kind], name, stem))
                yield f"{name} is no member, and was taken out of the share"
            else:
                yield f"the share also has {privilege} on the {kind.lower()} {name}, left as it is"


def mark_of(live: Row) -> dict[str, str]:
    return unmarked(live["comment"])[1]


def views_of_ours(session: Session, home: Home, stem: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each one's name, and the table and the columns that it shows."""
    for view in session.listed(f"SHOW VIEWS IN SCHEMA {home.name(stem)}"):
        if home.owns(mark := sql.mark_of_view(home, view["text"])):
            yield view["name"], mark["table"], sql.columns_of_view(view["text"], mark)


def _claim(session: Session, home: Home, item: Item, name: str, live: Row | None) -> bool:
    """Create or adopt a schema or a share. False if it is somebody else's."""
    kind, product = item.kind.upper(), item.body["product"]
    if live is None:
        session.run(sql.create(home, kind, name, product))
    elif not home.may_write(mark := mark_of(live), product=product):
        return False
    elif not mark:
        session.run(sql.adopt(home, kind, name, product, live["comment"] or ""))
    return True
