"""Runs one statement on a SQL warehouse, to its end."""

from contextlib import suppress

from databricks.sdk.service.sql import (
    ExecuteStatementRequestOnWaitTimeout,
    StatementExecutionAPI,
    StatementResponse,
    StatementState,
)

from provisa_dagster.catalogs.polling import StillRunning, follow
from provisa_dagster.catalogs.unity_catalog.connection import Carrier
from provisa_dagster.catalogs.unity_catalog.settings import WorkspaceSettings
from provisa_dagster.transport.credential import scrub
from provisa_dagster.transport.failures import CatalogError, Halted, Refused, Unavailable
from provisa_dagster.transport.halt import halting_when
from provisa_dagster.transport.http import Http

_SHORTEST_WAIT, _LONGEST_WAIT = 5, 50
_CANCEL_SECONDS = 10
_LONGEST_REASON = 600
_UNDER_WAY = (StatementState.PENDING, StatementState.RUNNING)


class Execution:
    def __init__(self, http: Http, warehouse: str, settings: WorkspaceSettings) -> None:
        self._api = StatementExecutionAPI(Carrier(http))  # type: ignore[no-untyped-call]
        self._warehouse = warehouse
        self._seconds = settings.statement_timeout_seconds
        # The server must answer before our request times out.
        wait = int(min(settings.timeout_seconds - _SHORTEST_WAIT, self._seconds, _LONGEST_WAIT))
        self._wait = f"{wait if wait >= _SHORTEST_WAIT else 0}s"

    def run(self, statement: str) -> list[list[str]]:
        """Its rows. A statement that fails is an HTTP 200, and is raised here.

        One whose answer is lost is sent again: at worst the second is refused as already done.
        """
        answer = self._api.execute_statement(
            statement,
            self._warehouse,
            wait_timeout=self._wait,
            on_wait_timeout=ExecuteStatementRequestOnWaitTimeout.CONTINUE,
        )
        if _state(answer) in _UNDER_WAY:
            answer = self._await(str(answer.statement_id))
        if _state(answer) is not StatementState.SUCCEEDED:
            raise _failure(answer)
        return self._rows(answer)

    def _await(self, statement: str) -> StatementResponse:
        states: list[StatementState | None] = []

        def ended() -> StatementResponse | None:
            answer = self._api.get_statement(statement)
            states.append(_state(answer))
            return None if states[-1] in _UNDER_WAY else answer

        try:
            return follow(ended, what="a statement", seconds=self._seconds)
        except (Refused, Unavailable, Halted) as error:
            started = StatementState.RUNNING in states
            # Left alone it would still run, perhaps after a later publish has narrowed the view.
            with halting_when(lambda: None), suppress(CatalogError):
                self._api.cancel_execution(statement)
                answer = follow(ended, what="a cancellation", seconds=_CANCEL_SECONDS)
                if _state(answer) is StatementState.SUCCEEDED:
                    return answer
            if not isinstance(error, StillRunning):
                raise
        what = "a statement had not ended" if started else "the SQL warehouse had not taken it up"
        raise Unavailable(
            f"{what} after {self._seconds:g} seconds; see whether warehouse {self._warehouse} is "
            "starting or overloaded, or raise `statement_timeout_seconds`"
        )

    def _rows(self, answer: StatementResponse) -> list[list[str]]:
        if answer.manifest and answer.manifest.truncated:
            raise Unavailable("the warehouse cut a result short")
        rows, chunk = [], answer.result
        while chunk:
            rows += chunk.data_array or []
            if (following := chunk.next_chunk_index) is None:
                break
            chunk = self._api.get_statement_result_chunk_n(str(answer.statement_id), following)
        return rows


def _state(answer: StatementResponse) -> StatementState | None:
    return answer.status.state if answer.status else None


def _failure(answer: StatementResponse) -> CatalogError:
    state, error = _state(answer), answer.status.error if answer.status else None
    if state is not StatementState.FAILED or error is None:
        return Unavailable(f"the statement ended as {state.value if state else 'an unknown state'}")
    # What follows the first line is a query plan or a stack trace.
    reason = scrub(error.message or "no reason given").strip().partition("\n")[0]
    return Refused(reason[:_LONGEST_REASON])
