"""The live config of a running Provisa."""

from typing import Any

from provisa_dagster.model.collector import collector_paused
from provisa_dagster.model.document import Document, digest
from provisa_dagster.model.syntax.text import Text
from provisa_dagster.problems import Place
from provisa_dagster.sources.api.session import (
    NOT_MODIFIED,
    BadAnswer,
    Session,
    etag_of,
    mapping_in,
    session,
)
from provisa_dagster.sources.location import shown

_ROUTE = "/admin/config/live"
_REQUIRED = ("domains", "roles", "sources", "tables")
# Provisa sorts its keys, so an answer that has all the required ones can be cut only in these.
_LAST = ("tables", "tag_assignments", "tags", "views")
_UNKNOWN_SECTION = 400
_TRIES = 3


class ProvisaRemote:
    def __init__(self, location: str, org: str | None) -> None:
        self._location = location
        self._org = org
        self._etag: str | None = None
        self._revision = ""

    def read(self) -> tuple[str | None, Document]:
        where = shown(self._location)
        with session(self._location, self._org) as api:
            for _ in range(_TRIES):
                content = self._fetch(api, None)
                text, data = _parsed(content)
                if missing := [key for key in _REQUIRED if key not in data]:
                    raise BadAnswer(f"its answer has no `{missing[0]}`, so it is not a whole model")
                doubtful = _unconfirmed(api, data)
                if doubtful is None:
                    break
            else:
                raise BadAnswer(
                    f"its `{doubtful}` differ from one answer to the next, so they are cut short "
                    "on the way, or still being edited"
                )
        return self._org, Document(data, self._revision, lambda key: Place(where, text.line(key)))

    def revision(self) -> str:
        with session(self._location, self._org) as api:
            self._fetch(api, self._etag)
        return self._revision

    def _fetch(self, api: Session, etag: str | None) -> bytes:
        response = api.get(_path(api), etag=etag)
        if response.status_code != NOT_MODIFIED:
            self._etag, self._revision = etag_of(response), digest([response.content])
        return response.content


def _path(api: Session) -> str:
    return api.path.removesuffix(_ROUTE) + _ROUTE


def _parsed(content: bytes) -> tuple[Text, dict[str, Any]]:
    text = Text(content)
    with collector_paused():
        data = mapping_in(text)
    if not content.endswith(b"\n") and not content.lstrip().startswith(b"{"):
        raise BadAnswer("its answer is cut short: it ends in the middle of a line")
    return text, data


def _unconfirmed(api: Session, data: dict[str, Any]) -> str | None:
    """YAML that is cut between two entries is still valid, so its end is asked for once more."""
    last = max(index for index, name in enumerate(_LAST) if name in data)
    for name in _LAST[last:]:
        response = api.get(_path(api), {"sections": name}, accept=(_UNKNOWN_SECTION,))
        if response.is_success and (_parsed(response.content)[1].get(name) or []) != (
            data.get(name) or []
        ):
            return name
    return None
