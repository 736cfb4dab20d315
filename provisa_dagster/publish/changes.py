"""Publishing by change record, for a process that leaves the run to the daemon.

number = add_change(store, Change("shop", "Publish now", manual=True))
report = await_report(store, number, timeout=300)
"""

import time

from provisa_dagster.problems import BadInput, OutOfReach
from provisa_dagster.publish.report import Report, TargetReport
from provisa_dagster.store.changes import Change, add_change, answer_to
from provisa_dagster.store.pulses import DAEMON, silences
from provisa_dagster.store.store import Store

__all__ = [
    "Change",
    "NoDaemon",
    "add_change",
    "await_report",
    "daemon_alive",
    "report_of",
    "require_daemon",
]

# The sensor beats every few seconds, but not while Dagster reloads it or submits many runs.
_LONGEST_SILENCE_SECONDS = 60
_POLL_SECONDS = 0.2


class NoDaemon(OutOfReach):
    """Nothing is turning change records into runs. They are kept until something does."""


def daemon_alive(store: Store) -> bool:
    silence = silences(store, [DAEMON]).get(DAEMON)
    return silence is not None and silence < _LONGEST_SILENCE_SECONDS


def require_daemon(store: Store) -> None:
    if not daemon_alive(store):
        raise NoDaemon("Dagster's daemon is not running; start `provisa-dagster serve`")


def report_of(store: Store, change: int) -> Report | None:
    """Each target's first try at a change, once all have had one.

    Its `run_id` is that of a run that failed, if the targets were tried by several.
    Raises `BadInput` if the change will not be published, as for a broken model or a disabled org.
    """
    answer = answer_to(store, change)
    if answer is None:
        raise BadInput(f"there is no change record {change}")
    if answer.refusal:
        raise BadInput(answer.refusal)
    tries = [each for each in answer.reports.values() if each]
    if not answer.taken or len(tries) < len(answer.reports):
        return None
    run_id, _ = min(tries, key=lambda each: each[1]["ok"])
    return Report.of((TargetReport.from_document(document) for _, document in tries), run_id)


def await_report(store: Store, change: int, timeout: float) -> Report:
    """Raises as `report_of` does, or `NoDaemon`, or `TimeoutError`. The change stays recorded."""
    until = time.monotonic() + timeout
    while (report := report_of(store, change)) is None:
        require_daemon(store)
        if time.monotonic() > until:
            raise TimeoutError(f"the publish has not ended after {timeout:g} s, and goes on")
        time.sleep(_POLL_SECONDS)
    return report
