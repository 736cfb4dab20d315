"""A service that keeps each org's model under `/workspaces/{org}/`, and gives it in pages."""

from typing import Any, TypeVar
from urllib.parse import quote, unquote

import httpx
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from provisa_dagster.model.collector import collector_paused
from provisa_dagster.model.document import Document, digest
from provisa_dagster.model.syntax.faults import MAX_BYTES
from provisa_dagster.model.syntax.text import Text
from provisa_dagster.problems import BadInput, Place
from provisa_dagster.sources.api.session import (
    NOT_MODIFIED,
    BadAnswer,
    Session,
    etag_of,
    mapping_in,
    session,
)
from provisa_dagster.sources.location import shown

_WORKSPACES = "/workspaces"
_PAGE_SIZE = 500
_CONFLICT = 409
_TRIES = 3
_REQUIRED = ("domains", "roles", "sources", "tables")


class _Manifest(BaseModel):
    org: str
    revision: str = Field(min_length=1)
    counts: dict[str, NonNegativeInt]
    """The length of each section that is a list."""
    values: dict[str, Any]
    """The other sections."""


class _Page(BaseModel):
    revision: str
    items: list[Any]
    next_cursor: str | None


class _Moved(Exception):
    """The model changed between two pages."""


_Answer = TypeVar("_Answer", bound=BaseModel)


class WorkspaceRemote:
    def __init__(self, location: str, org: str | None) -> None:
        self._location = location
        self._org = org
        self._etag: str | None = None
        self._revision = ""

    def read(self) -> tuple[str, Document]:
        place = Place(shown(self._location))
        with session(self._location, self._org) as api:
            path, workspace = self._model_path(api)
            for _ in range(_TRIES):
                manifest = self._manifest(api.get(path), workspace)
                try:
                    data = manifest.values | _Pages(api, path, manifest).lists()
                except _Moved:
                    continue
                return self._org or workspace, Document(data, self._revision, lambda _: place)
            raise BadAnswer(f"it changed {_TRIES} times while its pages were being read")

    def revision(self) -> str:
        with session(self._location, self._org) as api:
            path, workspace = self._model_path(api)
            response = api.get(path, etag=self._etag)
            if response.status_code != NOT_MODIFIED:
                self._manifest(response, workspace)
        return self._revision

    def _model_path(self, api: Session) -> tuple[str, str]:
        root, _, rest = api.path.rpartition(_WORKSPACES)
        workspace = unquote(rest.strip("/").partition("/")[0]) or self._org
        if not workspace:
            raise BadInput(f"{shown(self._location)}: add the org's id to the URL, or pass --org")
        return f"{root}{_WORKSPACES}/{quote(workspace, safe='')}/model", workspace

    def _manifest(self, response: httpx.Response, workspace: str) -> _Manifest:
        manifest = _typed(_Manifest, response)
        if manifest.org != workspace:
            raise BadAnswer(f"it answered with the model of another org than '{workspace}'")
        if missing := [key for key in _REQUIRED if key not in manifest.counts]:
            raise BadAnswer(f"its answer counts no `{missing[0]}`, so it is not a whole model")
        self._etag = etag_of(response)
        self._revision = digest([workspace.encode(), manifest.revision.encode()])
        return manifest


class _Pages:
    def __init__(self, api: Session, path: str, manifest: _Manifest) -> None:
        self._api = api
        self._path = path
        self._manifest = manifest
        self._size = 0

    def lists(self) -> dict[str, list[Any]]:
        counts = self._manifest.counts
        return {name: self._items(name, count) if count else [] for name, count in counts.items()}

    def _items(self, section: str, count: int) -> list[Any]:
        items: list[Any] = []
        cursors: set[str] = set()
        page = self._page(section, None)
        while True:
            items += page.items
            if not page.next_cursor or not page.items or len(items) > count:
                break
            if page.next_cursor in cursors:
                raise BadAnswer(f"its pages of `{section}` go round in a circle")
            cursors.add(page.next_cursor)
            page = self._page(section, page.next_cursor)
        if len(items) != count:
            raise BadAnswer(f"it counted {count:,} `{section}` and sent {len(items):,}")
        return items

    def _page(self, section: str, cursor: str | None) -> _Page:
        query: dict[str, str | int] = {"revision": self._manifest.revision, "limit": _PAGE_SIZE}
        if cursor:
            query["cursor"] = cursor
        if not section.replace("-", "_").isidentifier():
            raise BadAnswer("one of its sections has a name that no model has")
        response = self._api.get(f"{self._path}/{section}", query, accept=(_CONFLICT,))
        self._size += len(response.content)
        if self._size > MAX_BYTES:
            raise BadAnswer(f"its pages hold over {MAX_BYTES // 2**20} MB, which is the limit")
        page = _typed(_Page, response) if response.is_success else None
        if page is None or page.revision != self._manifest.revision:
            raise _Moved
        return page


def _typed(kind: type[_Answer], response: httpx.Response) -> _Answer:
    with collector_paused():
        data = mapping_in(Text(response.content, is_json=True))
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        key = error.errors()[0]["loc"][0]
        raise BadAnswer(f"its answer has no valid `{key}`, which the contract requires") from None
