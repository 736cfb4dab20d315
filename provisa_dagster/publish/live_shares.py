"""Warnings about shares that no publish looks after any more."""

from collections.abc import Mapping

from provisa_dagster.catalogs.abilities import SharesRows
from provisa_dagster.orgs.effective import Effective
from provisa_dagster.orgs.target import Target
from provisa_dagster.problems import Notice
from provisa_dagster.store.location import store_exists


def sharing_targets(effective: Effective) -> dict[str, Target]:
    """Those that a publish would keep current."""
    return {
        name: target
        for name, target in effective.settings.targets.items()
        if target.role and not effective.refusal and isinstance(target.provider, SharesRows)
    }


def left_live(effective: Effective, published: Mapping[str, str]) -> list[Notice]:
    """`published` has the address of each catalog that holds shares of ours, by its id."""
    tended = sharing_targets(effective)
    renamed = {t.provider.address for name, t in tended.items() if name not in published}
    return [
        Notice(name, _warning(name, declared=name in effective.settings.catalogs))
        for name, address in published.items()
        if name not in tended and address not in renamed
    ]


def left_live_by_the_store(effective: Effective) -> list[Notice]:
    """For a command that has no store open. It creates none."""
    if not store_exists():
        return []
    from provisa_dagster.store.sharing import live_shares  # SQLAlchemy, only where there is a store
    from provisa_dagster.store.store import Store

    with Store.open() as store:
        return left_live(effective, live_shares(store, effective.org))


def _warning(catalog: str, *, declared: bool) -> str:
    first = "" if declared else "put it back under `catalogs` and "
    return (
        "it is no longer published to, but its shares stay live and follow no new mask or row "
        f"rule; to end them, {first}run `provisa-dagster retire --catalog {catalog}`"
    )
