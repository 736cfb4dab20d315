"""The cells of an .xlsx file, sheet by sheet, as a person sees them."""

import re
import warnings
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from provisa_dagster.model.syntax.faults import MAX_BYTES, Unreadable
from provisa_dagster.sources.workbook.cells import Cell, Number, Unusable

Row = dict[int, Cell]
Grid = dict[int, Row]
"""The cells that are not blank, by row and column, which count from 1."""

MAX_UNPACKED_BYTES = 4 * MAX_BYTES

_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell ref=\"([A-Z]+\d+:[A-Z]+\d+)\"")
_BETWEEN_RUNS = re.compile(rb"</t></r><r>.*?<t\b[^>]*>")
_NAMES_A_FILE = re.compile(rb">[^<>\w]*(includes|view.?sql.?file|sql.?base.?path)\W*<", re.I)
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")
_UNCOMPUTED = Unusable(
    "This is a formula with no saved result. Save the workbook from a spreadsheet program, "
    "or format the cell as Text if it is meant as text."
)
_FAILED = Unusable(
    "This formula gives an error. Mend it, or format the cell as Text and type it again."
)


def read_grids(content: bytes) -> dict[str, Grid]:
    """Raises `Unreadable`."""
    if content.startswith(_OLD_OR_ENCRYPTED):
        raise Unreadable(
            "This workbook has a password, or is in the old .xls format. "
            "Save it as an .xlsx workbook with no password."
        )
    try:
        _check_size(content)
        with warnings.catch_warnings(action="ignore"):  # of features that openpyxl would not save
            return dict(_grids(content))
    except Unreadable:
        raise
    except Exception:  # openpyxl lets through whatever the zip and XML parsers raise
        raise Unreadable(
            "This is not an .xlsx workbook, or it is damaged or cut off. Save it again as .xlsx."
        ) from None


def may_name_files(content: bytes) -> bool:
    """Whether it may include a file or name a SQL file. Much faster than reading it."""
    try:
        _check_size(content)
        with ZipFile(BytesIO(content)) as archive:
            parts = map(archive.read, archive.namelist())
            return any(_NAMES_A_FILE.search(_BETWEEN_RUNS.sub(b"", part)) for part in parts)
    except Exception:  # reading it will say what is wrong
        return False


def _check_size(content: bytes) -> None:
    with ZipFile(BytesIO(content)) as archive:
        if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES // 2**20
            raise Unreadable(f"The workbook unpacks to over {limit} MB, which is the limit.")


def _grids(content: bytes) -> Iterator[tuple[str, Grid]]:
    from openpyxl.reader.excel import ExcelReader

    def opened(*, results: bool) -> Any:
        reader = ExcelReader(BytesIO(content), read_only=True, data_only=results, keep_links=False)
        reader.read()
        return reader

    book, computed = opened(results=False), None
    parts = {sheet.name: link.target for sheet, link in book.parser.find_sheets()}
    for sheet in book.wb.worksheets:
        grid = _grid(sheet)
        if any(_UNCOMPUTED in row.values() for row in grid.values()):
            computed = computed or opened(results=True)
            _put_results(grid, computed.wb[sheet.title])
        _spread_merged(grid, book.archive.read(parts[sheet.title]))
        yield sheet.title, {number: grid[number] for number in sorted(grid) if grid[number]}


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some programs state too small a size, which would cut rows off
    for row in sheet.iter_rows():
        yield from row


def _grid(sheet: Any) -> Grid:
    grid: Grid = {}
    for cell in _cells(sheet):
        if (value := _value(cell)) is not None:
            grid.setdefault(cell.row, {})[cell.column] = value
    return grid


def _value(cell: Any) -> Cell | None:
    value: Cell | None = cell.value
    if value is None:
        return None
    if cell.data_type in ("f", "e"):
        return _UNCOMPUTED if cell.data_type == "f" else _FAILED
    if isinstance(value, str):
        if "_x00" in value or "\r" in value:
            value = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value).replace("\r\n", "\n")
        return value if value.strip() else None
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Number(value, cell.number_format)
    return value


def _put_results(grid: Grid, computed: Any) -> None:
    for cell in _cells(computed):
        # A formula that gave "" has the type `str`; one that was never computed has none.
        saved = cell.value is not None or cell.data_type == "str"
        if saved and grid.get(cell.row, {}).get(cell.column) is _UNCOMPUTED:
            if (value := _value(cell)) is None:
                del grid[cell.row][cell.column]
            else:
                grid[cell.row][cell.column] = value


def _spread_merged(grid: Grid, xml: bytes) -> None:
    """A cell merged over several rows is in each of them, though the file has it in the first."""
    from openpyxl.worksheet.cell_range import CellRange

    last = max(grid, default=0)
    for written in _MERGED.findall(xml) if b"mergeCell" in xml else ():
        area = CellRange(written.decode())
        if (value := grid.get(area.min_row, {}).get(area.min_col)) is not None:
            for number in range(area.min_row + 1, min(area.max_row, last) + 1):
                if grid.get(number):
                    grid[number][area.min_col] = value
