"""Atlan's requests. They have Atlas's envelope and error codes, under another path."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from httpx import Response

from provisa_dagster.catalogs.atlan.marks import MEMO
from provisa_dagster.catalogs.atlan.settings import AtlanSettings
from provisa_dagster.catalogs.atlas.api import NO_SUCH_GUID, Api
from provisa_dagster.catalogs.chunks import chunks
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.transport import retry
from provisa_dagster.transport.failures import Refused, Unauthorized, Unavailable
from provisa_dagster.transport.http import Http
from provisa_dagster.transport.pacing import Pace
from provisa_dagster.transport.signin import RenewedSignIn, SignIn, bearer

_NOT_ATLAN = "the answer is not Atlan's; `endpoint` should be like https://acme.atlan.com"
_TAG_EXISTS = "409-00-012"
_TYPES_LOCKED = 423
_GUIDS_PER_CALL = 50
_SEARCH_PAGE = 300
_USERS_PER_CALL = 20


class AtlanApi:
    def __init__(self, http: Http) -> None:
        self._meta = Api(http, "/api/meta", vendor="Atlan")
        self._http = http

    def tag_ids(self) -> dict[str, str]:
        """The id that Atlan generated for each tag, by the name that people see."""
        params = {"type": "CLASSIFICATION"}
        answer = self._meta.call("GET", "/types/typedefs/", params=params, expect=dict)
        if "classificationDefs" not in answer:
            raise Unavailable(_NOT_ATLAN)
        return _tag_ids(answer)

    def define_tag(self, definition: Body) -> dict[str, str]:
        body = {"classificationDefs": [definition]}
        answer = self._meta.call(
            "POST", "/types/typedefs/", json=body, expect=dict, tolerate=[_TAG_EXISTS]
        )
        return _tag_ids(answer) if answer else self.tag_ids()

    def named(self, type_name: str, names: Iterable[str]) -> dict[str, Body]:
        """By qualified name, archived ones included."""
        return self._meta.named(type_name, names, deleted=True)[0]

    def read(self, guids: Iterable[str]) -> dict[str, Body]:
        """By guid, those that exist, archived ones included."""
        found: dict[str, Body] = {}
        for group in chunks(list(dict.fromkeys(guids)), _GUIDS_PER_CALL):
            params = {"guid": list(group), "minExtInfo": True, "ignoreRelationships": False}
            answer = self._meta.call(
                "GET", "/entity/bulk", params=params, expect=dict, tolerate=[NO_SUCH_GUID]
            )
            if answer is not None:
                found |= {each["guid"]: each for each in answer.get("entities") or ()}
            elif half := len(group) // 2:  # one unknown guid fails the whole call
                found |= self.read(group[:half]) | self.read(group[half:])
        return found

    def search(self, conditions: Body) -> Iterator[Body]:
        """Hits with their memos, from an index that lags. A list among `conditions` is any of it.

        It pages by guid, since an offset ends at 100,000 and slips when the index changes.
        """
        filters: list[Body] = [
            {"terms" if isinstance(value, list) else "term": {name: value}}
            for name, value in conditions.items()
        ]
        beyond: list[Body] = []
        while True:
            dsl = {
                "from": 0,
                "size": _SEARCH_PAGE,
                "query": {"bool": {"filter": filters + beyond}},
                "sort": [{"__guid": {"order": "asc"}}],
                "track_total_hits": True,
            }
            body = {"dsl": dsl, "attributes": [MEMO], "suppressLogs": True}
            page = self._meta.call("POST", "/search/indexsearch", json=body, expect=dict)
            if "approximateCount" not in page:
                raise Unavailable(_NOT_ATLAN)
            hits = page.get("entities") or []
            yield from hits
            if not hits or len(hits) >= page["approximateCount"]:
                return
            beyond = [{"range": {"__guid": {"gt": hits[-1]["guid"]}}}]

    def save(self, entities: Sequence[Body], *, idempotent: bool = True) -> dict[str, str]:
        """All or nothing. Returns the guids that Atlan gave for the negative ones."""
        if not entities:
            return {}
        answer = self._meta.call(
            "POST",
            "/entity/bulk",
            params={"appendTags": True},
            json={"entities": entities},
            expect=dict,
            idempotent=idempotent,
        )
        return dict(answer.get("guidAssignments") or {})

    def archive(self, guids: Sequence[str]) -> None:
        if guids:
            params = {"guid": list(guids), "deleteType": "SOFT"}
            self._meta.call("DELETE", "/entity/bulk", params=params, expect=dict)

    def admin_role(self) -> str:
        for role in self._records("roles", {"name": "$admin"}):
            if role.get("name") == "$admin":
                return str(role["id"])
        raise Refused("Atlan lists no $admin role to administer the connection; set `admin_groups`")

    def user_names(self, addresses: Sequence[str]) -> dict[str, str]:
        """By address, of those that Atlan knows."""
        return {
            user["email"].lower(): user["username"]
            for group in chunks(addresses, _USERS_PER_CALL)
            for user in self._records("users", {"email": {"$in": list(group)}})
        }

    def addresses(self, user_names: Sequence[str]) -> dict[str, str]:
        """By user name, of those that have one."""
        return {
            user["username"]: user["email"]
            for group in chunks(user_names, _USERS_PER_CALL)
            for user in self._records("users", {"username": {"$in": list(group)}})
            if user.get("email")
        }

    def _records(self, what: str, matching: Body) -> list[Body]:
        params = {"filter": json.dumps(matching), "offset": 0, "limit": 100}
        answer = self._http.json("GET", f"/api/service/{what}", params=params)
        if not isinstance(answer, dict):
            raise Unavailable(_NOT_ATLAN)
        return list(answer.get("records") or ())


@contextmanager
def connected(settings: AtlanSettings) -> Iterator[AtlanApi]:
    open_http = partial(
        settings.open_http,
        settings.endpoint,
        pace=Pace(settings.requests_per_minute / 60),
        is_passing=_is_passing,
        block_seconds=settings.block_wait_seconds,
    )
    with ExitStack() as stack:
        sign_in: SignIn
        if settings.auth_mode == "oauth":
            sign_in = RenewedSignIn(partial(_token, stack.enter_context(open_http(None)), settings))
        else:
            secret = settings.api_key if settings.auth_mode == "api_key" else settings.token
            sign_in = bearer(secret.reveal() if secret else "")
        yield AtlanApi(stack.enter_context(open_http(sign_in)))


def _token(http: Http, settings: AtlanSettings) -> str:
    secret = settings.client_secret.reveal() if settings.client_secret else ""
    body = {"clientId": settings.client_id, "clientSecret": secret}
    try:
        answer = http.json("POST", "/api/service/oauth-clients/token", json=body)
    except Refused as error:
        if error.status not in (400, 403):
            raise Unavailable(f"{error}; {_NOT_ATLAN}") from None
        raise Unauthorized(f"{error}; check `client_id` and `client_secret`") from None
    if not isinstance(answer, dict) or not answer.get("accessToken"):
        raise Unavailable(_NOT_ATLAN)
    return str(answer["accessToken"])


def _is_passing(response: Response) -> bool:
    return response.status_code == _TYPES_LOCKED or retry.is_passing(response)


def _tag_ids(answer: Body) -> dict[str, str]:
    definitions = answer.get("classificationDefs") or ()
    return {each.get("displayName") or each["name"]: each["name"] for each in definitions}
