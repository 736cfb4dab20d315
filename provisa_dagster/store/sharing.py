"""The targets that share rows, as the store remembers them whatever the settings now say."""

from sqlalchemy import exists, select

from provisa_dagster.store.schema import bindings, targets
from provisa_dagster.store.store import Store


def live_shares(store: Store, org: str) -> dict[str, str]:
    """By catalog id, the address of each that still holds something of ours."""
    holding = exists().where(bindings.c.org == org, bindings.c.catalog == targets.c.catalog)
    statement = select(targets.c.catalog, targets.c.address).where(
        targets.c.org == org, targets.c.unshared.is_not(None), holding
    )
    return store.run(lambda connection: dict(connection.execute(statement).all()))


def last_address(store: Store, org: str, catalog: str, provider: str) -> str | None:
    statement = select(targets.c.address).where(
        targets.c.org == org, targets.c.catalog == catalog, targets.c.provider == provider
    )
    address: str | None = store.scalar(statement)
    return address
