"""A product's organization listing. It is ours when the share that it offers is."""

from provisa_dagster.catalogs.protocol import Binding, Item, Outcome, Status
from provisa_dagster.catalogs.snowflake_horizon import manifest, sql
from provisa_dagster.catalogs.snowflake_horizon.containers import Shares
from provisa_dagster.catalogs.snowflake_horizon.home import Home, listing_of, named_by, share_of
from provisa_dagster.catalogs.snowflake_horizon.quoting import parts_of, quoted
from provisa_dagster.catalogs.snowflake_horizon.session import Row, Session
from provisa_dagster.transport.failures import Refused

_LIVE = "PUBLISHED"
_STILL_READ = (
    "its listing was live and is now unpublished; accounts that had it keep reading until the "
    "product is retired"
)


class Listings:
    def __init__(self, session: Session, home: Home) -> None:
        self._session = session
        self._home = home
        self._shares = Shares(session, home)

    def write(self, item: Item, last: Binding) -> Outcome:
        stem, publish = item.body["schema"], item.body["publish"]
        live = self._read(stem)
        if live and not _offers(live, stem):
            why = f"the listing {listing_of(stem)} offers another share; choose another `namespace`"
            return Outcome(item.key, Status.NOT_OURS, why)
        taken_down = not publish and self._take_down(stem, live)
        shared = {each.name[-1] for each in self._shares.grants(stem) if each.kind == "VIEW"}
        if shared.isdisjoint(item.body["views"]):
            return Outcome(item.key, Status.BLOCKED, "blocked: none of its members is in its share")
        due = manifest.whole(self._home.database, item.body, shared)
        if live is None:
            self._send(sql.create_listing(stem, due, publish=publish), stem, publish=publish)
        elif not manifest.says(live["manifest_yaml"], due):
            self._send(sql.alter_listing(stem, due, publish=publish), stem, publish=publish)
        elif publish and live["state"] != _LIVE:
            self._send(sql.switch_listing(stem, publish=True), stem, publish=True)
        return Outcome(item.key, message=_STILL_READ if taken_down else "")

    def retire(self, binding: Binding, *, withheld: bool) -> Outcome:
        (stem,) = named_by(binding.key)
        if live := self._read(stem):
            share = self._shares.find(stem)
            if not (_offers(live, stem) and share and self._shares.is_ours(share)):
                return Outcome(binding.key, Status.NOT_OURS)
            self._take_down(stem, live)
            self._session.run(sql.drop("LISTING", quoted(listing_of(stem))))
        return Outcome(binding.key)

    def _send(self, statement: str, stem: str, *, publish: bool) -> None:
        """The state is read back, since Snowflake's pages differ on when a listing goes live."""
        self._session.run(statement)
        listed = self._session.find("LISTINGS", listing_of(stem))
        state = listed["state"] if listed else "not listed"
        if publish and state != _LIVE:
            raise Refused(f"its listing should be live, and is {state}")
        if not publish and self._take_down(stem, listed):
            raise Refused(
                "Snowflake took its listing live against PUBLISH = FALSE; now unpublished"
            )

    def _take_down(self, stem: str, listing: Row | None) -> bool:
        if was_live := listing is not None and listing["state"] == _LIVE:
            self._session.run(sql.switch_listing(stem, publish=False))
        return was_live

    def _read(self, stem: str) -> Row | None:
        if (listed := self._session.find("LISTINGS", listing_of(stem))) is None:
            return None
        describe = f"DESCRIBE LISTING {quoted(listing_of(stem))}"
        # One that was taken down has a draft only if it has been changed since.
        draft = listed["state"] != _LIVE and self._session.listed(f"{describe} REVISION = DRAFT")
        return (draft or self._session.run(describe))[0] | {"state": listed["state"]}


def _offers(listing: Row, stem: str) -> bool:
    return parts_of(listing["share"] or "")[-1:] == [share_of(stem)]
