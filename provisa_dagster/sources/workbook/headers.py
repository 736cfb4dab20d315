"""Finds a sheet's header row, and what each of its columns holds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from provisa_dagster.sources.workbook.cells import Cell
from provisa_dagster.sources.workbook.grids import Grid, Row
from provisa_dagster.sources.workbook.layout import CONTINUED, NOTE, Link, Path, Sheet, squashed

Fail = Callable[[int, int | None, str], None]
"""Reports a fault at a row and a column."""

_ROWS_SEARCHED = 50
_CELLS_OF_A_TITLE = 2


@dataclass
class Headers:
    row: int
    columns: dict[Path | Link, int] = field(default_factory=dict)
    continued: dict[int, list[int]] = field(default_factory=dict)
    """The further columns of a long text, in order, by its first."""

    def cell(self, row: Row, column: int) -> Cell | None:
        first = row.get(column)
        if column not in self.continued or not isinstance(first, str):
            return first
        return first + "".join(str(row.get(more, "")) for more in self.continued[column])


def likeliest_header(sheet: Sheet, grid: Grid) -> tuple[int, int]:
    """The row with the most of the sheet's known headers, and how many it has."""
    counts = {
        number: len({cell for cell in row.values() if isinstance(cell, str) and sheet.knows(cell)})
        for number, row in islice(grid.items(), _ROWS_SEARCHED)
    }
    return max(counts.items(), key=lambda count: count[1], default=(0, 0))


def read_headers(sheet: Sheet, grid: Grid, fail: Fail) -> Headers | None:
    """None if the sheet cannot be read, which has been reported."""
    number, known = likeliest_header(sheet, grid)
    if not known:
        some = ", ".join(islice((*(link.header for link in sheet.links), *sheet.keys), 3))
        fail(min(grid), None, f"This sheet has no header row. It needs headers such as {some}.")
        return None
    headers = _headers(sheet, number, grid[number], fail)
    for link in sheet.links:
        if link not in headers.columns and link.default is None:
            fail(number, None, f"The header '{link.header}' is missing. Add that column.")
            return None
    _check_nothing_is_skipped(sheet, grid, headers, fail)
    return headers


def repeats(row: Row, header: Row) -> bool:
    """Whether this is the header again, as in a sheet that was pasted together."""
    return row.keys() == header.keys() and all(
        squashed(str(cell)) == squashed(str(header[column])) for column, cell in row.items()
    )


def _headers(sheet: Sheet, number: int, row: Row, fail: Fail) -> Headers:
    headers = Headers(number)
    parts = []
    for column, cell in sorted(row.items()):
        text = cell.strip() if isinstance(cell, str) else NOTE
        if text.startswith(NOTE):
            continue
        if continued := CONTINUED.fullmatch(text):
            parts.append((int(continued[2]), column, sheet.meaning(continued[1])))
        elif headers.columns.setdefault(sheet.meaning(text), column) != column:
            fail(number, column, f"The header '{text}' is in this row twice. Keep one.")
    for _, column, meaning in sorted(parts):
        if meaning in headers.columns:
            headers.continued.setdefault(headers.columns[meaning], []).append(column)
        else:
            fail(number, column, "The column that this continues is missing. Put it back.")
    return headers


def _check_nothing_is_skipped(sheet: Sheet, grid: Grid, headers: Headers, fail: Fail) -> None:
    """A row rule above the header, or a `draft` under no header, would be lost without a word."""
    required = {
        column
        for meaning, column in headers.columns.items()
        if isinstance(meaning, Link) or sheet.key(meaning).required
    }
    headed = set(grid[headers.row])
    for number, row in grid.items():
        if number > headers.row:
            for column in row.keys() - headed:
                headed.add(column)
                message = f"This column has no header. Give it one, such as '{NOTE} notes'."
                fail(number, column, message)
        elif number < headers.row and _is_like_data(row, required):
            message = "This row is above the header. Move it below, or start it with"
            fail(number, None, f"{message} {NOTE} if it is a title.")


def _is_like_data(row: Row, required: set[int]) -> bool:
    first = str(row[min(row)]).strip()
    is_title = len(row) <= _CELLS_OF_A_TITLE or first.startswith(NOTE) or first.endswith(":")
    return not is_title and required <= row.keys()
