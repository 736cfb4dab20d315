"""Every way in which a request is turned down. No answer repeats what was sent."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from provisa_dagster.api.shapes import Fault, Refusal
from provisa_dagster.orgs.saved import SAVED
from provisa_dagster.problems import BadInput, OutOfReach, Problem, spell_key
from provisa_dagster.publish.changes import NoDaemon
from provisa_dagster.publish.faults import describe_fault

_log = logging.getLogger(__name__)
_MOST_PROBLEMS = 100
_MEANINGS = {
    400: "Bad input, or settings that are not valid. `problems` names each field at fault",
    401: "The token is missing, unknown or revoked",
    403: "A missing right, another org's host, too low a tier, or read-only settings",
    404: "No such thing, or it is withheld",
    409: "Somebody else changed it first",
    413: "The body is too large",
    429: "Too many of the org's connection tests are under way",
    503: "The store or Dagster's daemon is out of reach",
    504: "The publish has not ended yet, and goes on",
}
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": meaning} for status, meaning in _MEANINGS.items()
} | {"default": {"model": Refusal, "description": "Any other refusal"}}


class Refuse(Exception):
    def __init__(self, status: int, code: str, detail: str, **params: Any) -> None:
        super().__init__(detail)
        self.status = status
        self.refusal = Refusal(detail=detail, code=f"metadata_export.{code}", params=params)


def not_found(what: str) -> Refuse:
    return Refuse(404, "not_found", f"there is no such {what}")


def require_current(given: str | None, current: str) -> None:
    if given is not None and given != current:
        raise Refuse(
            409, "conflict", "somebody changed this after you read it; reload, then try again"
        )


def faults(problems: Iterable[Problem], *, hosted: bool) -> list[Fault]:
    return [
        Fault(
            field=spell_key(each.key),
            key=list(each.key),
            message=each.message,
            place=str(each.place) if each.place not in (None, SAVED) and not hosted else None,
        )
        for each in list(problems)[:_MOST_PROBLEMS]
    ]


def answer_to(error: Exception, *, hosted: bool) -> JSONResponse:
    """In hosted mode it names none of the operator's files or servers."""
    refuse = _as_refuse(error, hosted)
    headers = {"WWW-Authenticate": "Bearer"} if refuse.status == 401 else {}
    if isinstance(error, HTTPException):
        headers |= error.headers or {}
    return JSONResponse(refuse.refusal.model_dump(), refuse.status, headers)


def _as_refuse(error: Exception, hosted: bool) -> Refuse:
    match error:
        case Refuse():
            return error
        case BadInput():
            return _invalid("invalid_config", error.problems, hosted)
        case RequestValidationError():
            return _invalid("invalid_request", map(_request_problem, error.errors()), hosted)
        case HTTPException():
            code = "not_found" if error.status_code == 404 else "invalid_request"
            return Refuse(error.status_code, code, error.detail)
        case NoDaemon():
            return Refuse(503, "no_daemon", str(error))
        case OutOfReach():
            _log.warning("%s", error)
            return Refuse(503, "unavailable", "the store or the model is out of reach; try again")
    _log.error("%s", describe_fault(error))
    return Refuse(500, "fault", "an unexpected fault; the server's log has its place")


def _invalid(code: str, problems: Iterable[Problem], hosted: bool) -> Refuse:
    found = faults(problems, hosted=hosted)
    lines = (": ".join(filter(None, (each.place, each.field, each.message))) for each in found)
    refuse = Refuse(400, code, "\n".join(lines), field=found[0].field if found else "")
    refuse.refusal.problems = found
    return refuse


def _request_problem(detail: dict[str, Any]) -> Problem:
    problem = Problem(detail["msg"], key=tuple(detail["loc"][1:]))
    if detail["loc"] == ("body",):
        return replace(problem, message="send a JSON object, with Content-Type: application/json")
    return problem
