"""Runs import jobs, one at a time, and works out which commands failed."""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from provisa_dagster.catalogs.collibra.api import Api
from provisa_dagster.catalogs.collibra.vocabulary import Row
from provisa_dagster.catalogs.polling import StillRunning, follow
from provisa_dagster.transport.failures import CatalogError, Refused, Unavailable

_FORM = {
    "fileName": "provisa.json",
    "continueOnError": "true",
    "relationsAction": "ADD_OR_IGNORE",  # the alternative would drop stewards' relations
    "deleteFile": "true",
}
_ENDED = ("COMPLETED", "ERROR", "CANCELED")
_INVISIBLE_SECONDS = 10
"""How long a new job may answer 404 or 500."""
_LONGEST_REASON = 600

Failures = dict[str, CatalogError]


class Importer:
    def __init__(self, api: Api, timeout_seconds: float) -> None:
        self._api = api
        self._timeout_seconds = timeout_seconds
        self._unfinished: str | None = None
        self._first_indices = {0, 1}
        """What an error may call a file's first command. Collibra does not say, so it is learnt."""

    def run(self, commands: Mapping[str, Row]) -> Failures:
        """By key, why a command was not stored. All the others were."""
        failures: Failures = {}
        pending = [list(commands)] if commands else []
        while pending:
            keys = pending.pop()
            try:
                failed, again = self._attempt(keys, [commands[key] for key in keys])
            except (Refused, Unavailable) as error:
                too_large = error.status == 413 and len(keys) > 1
                failed, again = (
                    ({}, _halves(keys)) if too_large else (dict.fromkeys(keys, error), [])
                )
            failures.update(failed)
            pending += again
        return failures

    def _attempt(self, keys: list[str], commands: list[Row]) -> tuple[Failures, list[list[str]]]:
        """One job: the commands that failed, and the groups to send again."""
        job = self._job(commands)
        if job.get("result") == "SUCCESS":
            return {}, []
        errors = list(self._api.listed(f"/import/results/{job['id']}/errors"))
        blamed = [error for error in errors if (error.get("command") or {}).get("indices")]
        if not blamed:
            reason = _one_line([*(e.get("errorMessage") for e in errors), job.get("message")])
            ending = f"{job['state']}, {job.get('result')}"
            raise Unavailable(f"import job {job['id']} did not succeed ({ending}): {reason}")
        reasons = self._reasons(blamed, commands)
        if reasons is None:
            return {}, _halves(keys)
        failed: Failures = {keys[at]: Refused(_one_line(said)) for at, said in reasons.items()}
        rest = [key for key in keys if key not in failed]
        ran_them_all = job.get("result") == "COMPLETED_WITH_ERROR" and len(blamed) == len(errors)
        return failed, [] if ran_them_all or not rest else [rest]

    def _reasons(self, errors: list[Row], commands: list[Row]) -> dict[int, list[str]] | None:
        """By position in the file; None while the errors could be read in two ways."""
        indexed = [(index, error) for error in errors for index in error["command"]["indices"]]
        if len(commands) == 1:
            if len(seen := {index for index, _ in indexed} & {0, 1}) == 1:
                self._first_indices = seen
            return {0: [error.get("errorMessage", "") for error in errors]}
        firsts = [
            first
            for first in self._first_indices
            if all(0 <= index - first < len(commands) for index, _ in indexed)
        ]
        if len(firsts) > 1:
            firsts = [f for f in firsts if all(_is_about(e, commands[i - f]) for i, e in indexed)]
        if len(firsts) != 1:
            return None
        reasons: dict[int, list[str]] = {}
        for index, error in indexed:
            reasons.setdefault(index - firsts[0], []).append(error.get("errorMessage", ""))
        return reasons

    def _job(self, commands: list[Row]) -> Row:
        if self._unfinished:
            self._follow(self._unfinished, min(self._timeout_seconds, _INVISIBLE_SECONDS))
        file = (_FORM["fileName"], json.dumps(commands).encode(), "application/json")
        started = self._api.http.json(
            "POST", "/import/json-job", data=_FORM, files={"file": file}, idempotent=False
        )
        if not isinstance(started, dict) or "id" not in started:
            raise Unavailable("the import was answered without a job; check the endpoint")
        try:
            return self._follow(started["id"], self._timeout_seconds)
        except StillRunning as error:
            with suppress(Refused, Unavailable):
                reason = {"message": "Provisa stopped waiting."}
                self._api.http.request("POST", f"/jobs/{started['id']}/canceled", json=reason)
            remedy = "Collibra was asked to cancel it; see its Activities, or `job_timeout_seconds`"
            raise Unavailable(f"{error}. {remedy}") from None

    def _follow(self, job_id: str, seconds: float) -> Row:
        visible_by = time.monotonic() + _INVISIBLE_SECONDS

        def ended() -> Row | None:
            excused = (404, 500) if time.monotonic() < visible_by else ()
            job = self._api.http.json("GET", f"/jobs/{job_id}", accept=excused)
            return job if job and job.get("state") in _ENDED else None

        self._unfinished = job_id
        job = follow(ended, what=f"import job {job_id}", seconds=seconds)
        self._unfinished = None
        return job


def _is_about(error: Row, command: Row) -> bool:
    identifier = command["identifier"]
    return (identifier.get("id") or identifier["name"]) in (
        error["command"].get("identifier") or ""
    )


def _halves(keys: list[str]) -> list[list[str]]:
    return [keys[len(keys) // 2 :], keys[: len(keys) // 2]]


def _one_line(reasons: Sequence[str | None]) -> str:
    line = " ".join("; ".join(dict.fromkeys(filter(None, reasons))).split()) or "no reason given"
    return line if len(line) <= _LONGEST_REASON else f"{line[:_LONGEST_REASON]}…"
