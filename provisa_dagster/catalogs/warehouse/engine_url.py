"""The model's engine URL: where it points is open, and the rest is read only to connect.

No message here shows the URL, since a mistyped one can have its password anywhere.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from provisa_dagster.catalogs.settings import Engine
from provisa_dagster.transport.credential import keep_secret
from provisa_dagster.transport.failures import Unavailable

UNSET = "unset-engine-url"
"""Stands for each part of the URL that is not set, so that `validate` and `plan` still work."""

_SETTING = "`federation_engine_url`"


@dataclass(frozen=True)
class EngineUrl:
    """All parts are percent-decoded. Only `reveal` fills in `user` and `password`."""

    kind: str
    host: str
    """In lower case."""
    port: int | None = None
    path: tuple[str, ...] = ()
    options: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The query. An unknown option may be a secret, so show only those that you name."""
    user: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)

    def address(self, *options: str, segments: int = 0) -> str:
        """A provider's address: the host, so many path segments and those options.

        Include all that item bodies depend on. The address is itself an engine URL, and `plan`
        builds the provider from the last one published to when the URL is not set.
        """
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = f":{self.port}" if self.port else ""
        path = "".join(f"/{quote(each, safe='')}" for each in self.path[:segments])
        query = urlencode({name: self.options[name] for name in options if name in self.options})
        return f"{self.kind}://{host}{port}{path}{'?' * bool(query)}{query}"


def locate(engine: Engine, kind: str) -> EngineUrl:
    """For a provider's constructor. It needs no secret, and refuses with a `ValueError`."""
    if engine.kind != kind:
        raise ValueError(
            f"this provider publishes into the model's own engine, which must be {kind} and is "
            f"{engine.kind}; set `federation_engine: {kind}`, or choose another provider"
        )
    text = engine.url.with_unset_as(UNSET) if engine.url else UNSET
    if text.startswith(UNSET):
        return EngineUrl(kind, UNSET)
    url = _parse(text, kind)
    return EngineUrl(kind, url.host, url.port, url.path, url.options)


def reveal(engine: Engine, located: EngineUrl) -> EngineUrl:
    """For `connect`: the whole URL. Its password is struck from all later messages."""
    if engine.url is None:
        raise Unavailable(f"the model has no {_SETTING}; set it, or $PROVISA_ENGINE_URL")
    try:
        url = _parse(engine.url.reveal(), located.kind)
    except ValueError as error:
        raise Unavailable(str(error)) from None
    if EngineUrl(url.kind, url.host, url.port, url.path, url.options) != located:
        raise Unavailable(f"{_SETTING} has changed since the model was read; start again")
    if url.password:
        keep_secret(url.password)
    return url


def _parse(text: str, kind: str) -> EngineUrl:
    try:
        url = urlsplit(text.strip().replace(f":{UNSET}/", "/"))
        # A later `@` means that a `/`, `?` or `#` in the password was taken for the host's end.
        sound = url.scheme == kind and "@" not in url.path + url.query + url.fragment
        port = url.port
    except ValueError:
        sound = False
    if not sound:
        raise ValueError(
            f"{_SETTING} is not a {kind}:// URL that can be read; check its scheme and port, and "
            "percent-encode each of / ? # @ [ ] in its user, password and options"
        )
    return EngineUrl(
        kind,
        url.hostname or UNSET,
        port,
        tuple(unquote(segment) for segment in url.path.split("/") if segment),
        dict(parse_qsl(url.query)),
        url.username and unquote(url.username),
        url.password and unquote(url.password),
    )
