"""What a user names as MODEL. A URL may hold a password, so only `shown` goes into a message."""

import os
import re
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from urllib.parse import unquote

from provisa_dagster.model.references import BadReference, References, UnsetReference
from provisa_dagster.problems import BadInput
from provisa_dagster.sources.file.shards import paths_of

# One slash counts: a mistyped URL must not be quoted back as a file that is missing.
# Without a password it is a list, such as `base.yaml:/srv/more.yaml`.
_URL = re.compile(r"[A-Za-z][\w+.-]+:/.*[@=]|(https?|sqlite|postgres\w*):/|.*://", re.DOTALL)
_SCHEME = re.compile(r"\s*([A-Za-z][\w+.:-]*)://")
_REFERENCE = re.compile(r"\$\{[^}]*\}")
_HOST_AND_PATH = re.compile(r"(\[[\da-fA-F:.]+\]|[\w.-]*)(:\d{1,5})?(/[^;&=]*)?")
_SQLITE_FILE = re.compile(r"(sqlite(?:\+\w+)?:///)([^/?$][^?]*)(.*)", re.DOTALL)


class Kind(Enum):
    FILES = "files"
    DATABASE = "database"
    API = "api"


@dataclass(frozen=True, slots=True)
class Url:
    """Its references are resolved."""

    scheme: str
    user: str = field(repr=False)
    password: str = field(repr=False)
    rest: str = field(repr=False)
    """The host, the path and the query."""


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


def kind_of(location: str) -> Kind:
    if not is_url(location):
        return Kind.FILES
    return Kind.API if location.lstrip().lower().startswith("http") else Kind.DATABASE


def shown(location: str) -> str:
    """Without a user, a password or a query; and without all the rest, if that is in doubt."""
    if not is_url(location):
        return location
    parts = _split(location)
    if parts is None:
        return "the model's URL"
    scheme, _, _, rest = parts
    address = re.split("[?#]", _REFERENCE.sub("...", rest))[0]
    sound = scheme.startswith("sqlite") or _HOST_AND_PATH.fullmatch(address)
    return f"{scheme}://{address if sound else '...'}"


def parse_url(location: str, org: str | None) -> Url:
    """The operator wrote it, so it may refer to any variable or secret. Call it to connect."""
    parts = _split(location)
    if parts is None:
        raise BadInput(
            "the model's URL cannot be read. Write it as postgresql://user:password@host/database, "
            "sqlite:///file.db or https://host, and percent-encode each ? # and @ in it"
        )
    scheme, user, password, rest = parts
    resolve = References(org or os.environ.get("ORG_ID") or "default").resolve
    try:
        return Url(scheme, resolve(unquote(user)), resolve(unquote(password)), resolve(rest))
    except (UnsetReference, BadReference) as error:
        raise BadInput(f"{shown(location)}: {error}") from None


def path_of(location: str) -> str:
    """As written, with no reference resolved."""
    parts = _split(location)
    return "/" + parts[3].partition("?")[0].partition("/")[2] if parts else ""


def anchored(location: str, folder: Path) -> str:
    """The same place from any working directory, where a relative path starts at `folder`."""
    if not is_url(location):
        whole = folder / Path(location).expanduser()
        paths = [whole] if os.path.lexists(whole) else paths_of(location)
        return os.pathsep.join(str(folder / path.expanduser()) for path in paths)
    if file := _SQLITE_FILE.fullmatch(location):
        return f"{file[1]}{(folder / file[2]).absolute()}{file[3]}"
    return location


def _split(location: str) -> tuple[str, str, str, str] | None:
    """Scheme, user, password and the rest. A password may hold `@`, `/` and `:` as they are."""
    start = _SCHEME.match(location)
    if start is None:
        return None
    scheme, text = start[1].lower(), location[start.end() :].strip()
    masked = _REFERENCE.sub(lambda reference: "x" * len(reference[0]), text)
    at = masked.rfind("@")
    if at < 0 or scheme.startswith("sqlite"):
        return scheme, "", "", text
    if re.search("[?#]", masked[:at]):  # The `@` may as well be in a password in the query.
        return None
    colon = masked.find(":", 0, at)
    colon = at if colon < 0 else colon
    return scheme, text[:colon], text[colon + 1 : at], text[at + 1 :]
