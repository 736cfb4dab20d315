"""Typed data as a workbook that a steward can edit."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from provisa_dagster.model.collector import collector_paused
from provisa_dagster.model.shape.key import Key, Kind, text
from provisa_dagster.sources.workbook.cells import DEFAULT, PROSE
from provisa_dagster.sources.workbook.layout import NOTE, SHEETS, Link, Path, Sheet
from provisa_dagster.sources.workbook.rows import Row, Written, rows_of

_LAST_ROW = 1_048_576
# A cell holds 32,767 UTF-16 units, and a character may take two.
_CHARACTERS_PER_CELL = 16_000
_ROWS_MEASURED = 200
_AS_TEXT = "@"
_HEADER_FONT = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
_OWN, _LINKING = PatternFill("solid", fgColor="1F3A5F"), PatternFill("solid", fgColor="5B6B7F")
_TOP = Alignment(horizontal="left", vertical="top")
_WRAPPED = Alignment(horizontal="left", vertical="top", wrap_text=True)
_OPEN_ENDED = ("roles", "visible_to", "to", "domains", "domain_access")
_HELP = (
    ("A row", "One entry. Click a header to see what its column means."),
    ("A blank cell", "Not set. It never means false."),
    ("A list", "Names with commas between them. An empty list is []."),
    ("visible_to", "Never blank: list roles, or write [] for every role that reaches the domain."),
    (DEFAULT, "In visible_to, where a grant is optional: not set, on purpose."),
    ("Grey headers", "They name the row of another sheet that this row belongs to."),
    ("Your own notes", f"Start the name of a sheet or a column with {NOTE}, and it is not read."),
    ("To check it", "provisa-dagster validate THIS-FILE"),
)


@dataclass(frozen=True)
class _Column:
    of: Path | Link
    header: str
    key: Key
    part: int = 0
    """Which piece of a text that is too long for one cell."""

    def value(self, row: Row) -> Written | None:
        value = row.get(self.of)
        if not isinstance(value, str):
            return None if self.part else value
        start = self.part * _CHARACTERS_PER_CELL
        return value[start : start + _CHARACTERS_PER_CELL] or None


def to_workbook(data: dict[str, Any]) -> bytes:
    book = Workbook(write_only=True)
    with collector_paused():
        sheets = rows_of(data)
        _write_help(book.create_sheet(f"{NOTE} help"), list(sheets))
        for sheet, rows in sheets.items():
            _write(book.create_sheet(sheet.name), list(_columns(sheet, rows)), rows)
        book.save(saved := BytesIO())
    return saved.getvalue()


def _columns(sheet: Sheet, rows: list[Row]) -> Iterator[_Column]:
    longest: dict[Path | Link, int] = {}
    for row in rows:
        for of, value in row.items():
            longest[of] = max(longest.get(of, 1), len(value) if isinstance(value, str) else 1)
    on_sheets = {each.path for each in SHEETS if each.parent is sheet}
    usual = {
        path
        for path, key in sheet.fields.items()
        if not (sheet.key(path[:1]).rare or key.rare or path in on_sheets)
        and not (len(path) == 1 and sheet.spreads(path[0]))
    }
    known = (path for path in sheet.fields if path in usual or path in longest)
    for of in dict.fromkeys((*sheet.links, *known, *longest)):
        if isinstance(of, Link):
            header, key = of.header, text("Names the row of another sheet that this belongs to.")
        else:
            header, key = sheet.header(of), sheet.key(of)
        yield _Column(of, header, key)
        for part in range(1, (longest.get(of, 1) - 1) // _CHARACTERS_PER_CELL + 1):
            yield _Column(of, f"{header} (continued {part + 1})", text("More of that text."), part)


def _write(page: Any, columns: list[_Column], rows: list[Row]) -> None:
    page.freeze_panes = "A2"
    page.auto_filter.ref = area = f"A1:{get_column_letter(len(columns))}{len(rows) + 1}"
    page.calculate_dimension = lambda: area  # or else openpyxl reads the sheet twice to open it
    for number, column in enumerate(columns, 1):
        letter = get_column_letter(number)
        layout = page.column_dimensions[letter]
        layout.width = _width(column, rows)
        # Or else a version typed as 1.10 becomes 1.1, and text that starts with = a formula.
        if column.key.kind not in (Kind.FLAG, Kind.WHOLE):
            layout.number_format = _AS_TEXT
        for validation in _validations(column, letter):
            page.data_validations.append(validation)
    page.append([_header(page, column) for column in columns])

    # Styling is slow, and a row is written as it is appended, so each column reuses two cells.
    texts = [_styled(page, _AS_TEXT, _WRAPPED if _is_prose(each) else _TOP) for each in columns]
    others = [_styled(page, "General", _TOP) for _ in columns]
    for row in rows:
        cells = []
        for column, as_text, other in zip(columns, texts, others, strict=True):
            value = column.value(row)
            cell = as_text if isinstance(value, str) else other
            cells.append(None if value is None else _holding(cell, value))
        page.append(cells)


def _holding(cell: Any, value: Written) -> Any:
    cell.value = value
    if isinstance(value, str):
        cell.data_type = "s"  # openpyxl would take `=1+1` for a formula and `#N/A` for an error
    return cell


def _styled(page: Any, number_format: str, alignment: Alignment) -> Any:
    cell = WriteOnlyCell(page)
    cell.number_format, cell.alignment = number_format, alignment
    return cell


def _header(page: Any, column: _Column) -> Any:
    cell = _holding(WriteOnlyCell(page), column.header)
    cell.font, cell.fill = _HEADER_FONT, _LINKING if isinstance(column.of, Link) else _OWN
    return cell


def _is_prose(column: _Column) -> bool:
    return column.header in PROSE


def _width(column: _Column, rows: list[Row]) -> int:
    lengths = (len(str(column.value(row) or "")) + 2 for row in rows[:_ROWS_MEASURED])
    least = 30 if _is_prose(column) else 12
    return min(max(least, len(column.header) + 5, *lengths), 70 if _is_prose(column) else 45)


def _validations(column: _Column, letter: str) -> Iterator[DataValidation]:
    key = column.key
    if key.about:
        yield DataValidation(
            sqref=f"{letter}1", prompt=key.about.replace("`", ""), showInputMessage=True
        )
    choices = ("TRUE", "FALSE") if key.kind is Kind.FLAG else key.choices
    section = key.refers_to
    if key.kind is Kind.NAMES and column.header in _OPEN_ENDED:
        section = "domains" if column.header.startswith("domain") else "roles"
    if choices or section:
        listed = f'"{",".join(choices)}"' if choices else f"{section}!$A$2:$A$10000"
        yield DataValidation(
            sqref=f"{letter}2:{letter}{_LAST_ROW}",
            type="list",
            formula1=listed,
            allow_blank=True,
            # Built-in roles and domains are in no sheet, so those lists only suggest.
            showErrorMessage=bool(choices),
            errorStyle="warning",
            error=f"This is usually one of: {', '.join(choices)}." if choices else None,
        )


def _write_help(page: Any, sheets: list[Sheet]) -> None:
    page.freeze_panes = "A2"
    page.column_dimensions["A"].width, page.column_dimensions["B"].width = 20, 90
    for headers, lines in (
        (("In this workbook", "Means"), _HELP),
        (("Sheet", "Holds"), [(sheet.name, sheet.about.replace("`", "")) for sheet in sheets]),
    ):
        page.append([_header(page, _Column((), each, text(""))) for each in headers])
        for line in (*lines, ()):
            page.append(line)
