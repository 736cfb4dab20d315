"""Words for an exception that nobody expected."""

from pathlib import Path
from traceback import extract_tb

from provisa_dagster.transport.credential import scrub


def describe_fault(error: Exception) -> str:
    """Enough to find it by, on one line and with no secret."""
    frame = extract_tb(error.__traceback__)[-1]
    where = "/".join(Path(frame.filename).parts[-2:])
    return f"unexpected {type(error).__name__} at {where}:{frame.lineno}: {scrub(str(error))[:300]}"
