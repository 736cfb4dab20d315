"""Progress bars, on a terminal only."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from provisa_dagster.cli.output import printable


@contextmanager
def progress_bars(first: str) -> Iterator[Callable[[str, str, int, int], None]]:
    """Shows `first` until the work reports on a catalog, then a bar for each catalog."""
    if not sys.stderr.isatty():
        yield lambda catalog, doing, done, total: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

    bars = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[count]}"),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    opening = bars.add_task(first, total=None, count="")
    tasks: dict[str, TaskID] = {}
    lock = threading.Lock()

    def advance(catalog: str, doing: str, done: int, total: int) -> None:
        with lock:
            if catalog not in tasks:
                bars.update(opening, visible=False)
                tasks[catalog] = bars.add_task("", count="")
        count = f"{done:,}/{total:,}" if total > 1 else ""
        label = printable(f"{catalog}: {doing}")
        bars.update(tasks[catalog], description=label, completed=done, total=total, count=count)

    with bars:
        yield advance
