"""API tokens. Each is 256 random bits, so a plain hash of it cannot be guessed from."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from hashlib import sha256

from sqlalchemy import ColumnElement, Connection, select, true, update

from provisa_dagster.problems import BadInput
from provisa_dagster.store.audit import Act, insert_act
from provisa_dagster.store.schema import tokens
from provisa_dagster.store.store import Store, now
from provisa_dagster.transport.addresses import is_loopback

ORG_SETTINGS = "org_settings"
DATA_PRODUCT_READ = "data_product_read"
QUALITY_REPORT = "quality_report"
METRICS_READ = "metrics_read"
HARVEST_READ = "metadata_engine.resources.read"
HARVEST_WRITE = "metadata_engine.resources.write"
RIGHTS = (
    ORG_SETTINGS,
    DATA_PRODUCT_READ,
    QUALITY_REPORT,
    METRICS_READ,
    HARVEST_READ,
    HARVEST_WRITE,
)


@dataclass(frozen=True, slots=True)
class Token:
    id: str
    org: str
    rights: list[str]
    role: str | None
    name: str | None
    created_at: float
    revoked_at: float | None

    @property
    def actor(self) -> str:
        return f"{self.name} (token {self.id})" if self.name else f"token {self.id}"


def create_token(
    store: Store,
    actor: str,
    org: str,
    rights: Collection[str],
    role: str | None = None,
    name: str | None = None,
) -> str:
    """The token itself, which cannot be had again."""
    number = secrets.token_hex(4)
    secret = f"pvd_{number}_{secrets.token_urlsafe(32)}"
    grant = {"rights": sorted(set(rights)), "role": role, "name": name}

    def create(connection: Connection) -> None:
        values = {"id": number, "hash": _hash(secret), "org": org, "created_at": now(connection)}
        connection.execute(tokens.insert().values(**values, **grant))
        insert_act(connection, Act(org, actor, "token.create", number, grant))

    store.run(create)
    return secret


def token_for(store: Store, secret: str) -> Token | None:
    """None for one that is unknown or revoked."""
    found = _read(store, (tokens.c.hash == _hash(secret)) & tokens.c.revoked_at.is_(None))
    return found[0] if found else None


def list_tokens(store: Store, org: str | None = None) -> list[Token]:
    return _read(store, true() if org is None else tokens.c.org == org)


def revoke_token(store: Store, actor: str, token: Token) -> None:
    def revoke(connection: Connection) -> None:
        live = update(tokens).where(tokens.c.id == token.id, tokens.c.revoked_at.is_(None))
        if connection.execute(live.values(revoked_at=now(connection))).rowcount:
            insert_act(connection, Act(token.org, actor, "token.revoke", token.id))

    store.run(revoke)


def ever_had_a_token(store: Store) -> bool:
    """Revoked ones stay in the table, so that revoking the last does not reopen the server."""
    statement = select(tokens.c.id).limit(1)
    return store.scalar(statement) is not None


def require_token_beyond_loopback(store: Store, host: str) -> None:
    if not is_loopback(host) and not ever_had_a_token(store):
        raise BadInput(
            f"the server has no sign-in until a token is made, so it will not listen on {host}; "
            "run `provisa-dagster tokens create --org ORG --right org_settings` first"
        )


def _read(store: Store, wanted: ColumnElement[bool]) -> list[Token]:
    columns = (column for column in tokens.c if column.name != "hash")
    statement = select(*columns).where(wanted).order_by(tokens.c.created_at)
    rows = store.run(lambda connection: connection.execute(statement).all())
    return [Token(**row._asdict()) for row in rows]


def _hash(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
