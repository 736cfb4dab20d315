"""The parts of a database's URL. Nothing is filled in from the environment."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from provisa_dagster.problems import BadInput
from provisa_dagster.transport.credential import keep_secret


@dataclass(frozen=True, slots=True)
class DatabaseUrl:
    host: str
    port: int | None
    database: str
    user: str
    password: str = field(repr=False)
    options: Mapping[str, str]


def parse(text: str, schemes: Collection[str], example: str) -> DatabaseUrl:
    """Raises `BadInput`, which repeats no part of the text."""
    malformed = BadInput(
        f"the URL must name a user, one host and a database, as in {example}; "
        "write any of / ? # @ in a password percent-encoded"
    )
    try:
        url = urlsplit(text.strip())
        port = url.port
    except ValueError:
        raise malformed from None
    host, database = url.hostname or "", unquote(url.path.removeprefix("/"))
    is_one_host = host.isprintable() and not set(host) & set(",%;{}\\ ")
    if url.scheme.partition("+")[0] not in schemes or "@" in url.path or url.fragment:
        raise malformed
    if not (host and is_one_host and database and url.username) or "\0" in unquote(text):
        raise malformed
    password = keep_secret(unquote(url.password or ""))
    options = dict(parse_qsl(url.query))
    return DatabaseUrl(host, port, database, unquote(url.username), password, options)
