"""Bounds on one trace. They count work, never time, so a view fares the same on every machine."""

MAX_SQL_LENGTH = 250_000
MAX_NESTING = 100
MAX_COLUMNS = 1_600  # PostgreSQL's own limit for a view
MAX_STEPS = 2_000_000

SPLIT_IT = "Split it into simpler views."
TOO_DEEP = f"The SQL is nested too deeply to trace. {SPLIT_IT}"


class Untraceable(Exception):
    """Ends the whole trace. The message is for the user, and never quotes the SQL."""


class Budget:
    """A step is about the work of copying one column or one origin."""

    def __init__(self) -> None:
        self._left = MAX_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise Untraceable(f"The query takes over {MAX_STEPS:,} steps to trace. {SPLIT_IT}")
