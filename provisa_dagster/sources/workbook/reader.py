"""A workbook as the data that a YAML file would give, with the cell of each value."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from typing import Any

from provisa_dagster.model.shape.key import Key, text
from provisa_dagster.problems import KeyPath, Place, Problem, nearest
from provisa_dagster.sources.workbook.cells import DEFAULT, UNSET, BadCell, meaning
from provisa_dagster.sources.workbook.grids import Grid, Row, read_grids
from provisa_dagster.sources.workbook.headers import (
    Headers,
    likeliest_header,
    read_headers,
    repeats,
)
from provisa_dagster.sources.workbook.layout import (
    GENERAL,
    NOTE,
    SHEETS,
    Link,
    Path,
    Sheet,
    general_path,
    squashed,
)

_GRANT = ("visible_to",)
_LINK = text("")
_BY_NAME = {squashed(sheet.name): sheet for sheet in (GENERAL, *SHEETS)}
_HEADERS_OF_A_LOOKALIKE = 3
_MOST_HINTS = 20

Identity = tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class _Record:
    """A row, and the entry that it gave."""

    data: dict[str, Any]
    key: KeyPath
    links: Identity


class Workbook:
    def __init__(self, name: str) -> None:
        self.problems: list[Problem] = []
        self._name = name
        self._titles: dict[Sheet, str] = {}
        self._headers: dict[Sheet, Headers] = {}
        self._rows: dict[KeyPath, tuple[Sheet, int]] = {}
        self._records: dict[Sheet, list[_Record]] = {}

    def parse(self, content: bytes) -> dict[str, Any]:
        """Raises `Unreadable`. With any `problems`, some of the data is missing."""
        grids = self._recognised(read_grids(content))
        data: dict[str, Any] = {}
        self._read_general(grids.get(GENERAL, {}), data)
        for sheet in SHEETS:
            self._records[sheet] = list(self._read(sheet, grids.get(sheet, {}), data))
        return data

    def locate(self, key: KeyPath) -> Place:
        length = next((n for n in range(len(key), 0, -1) if key[:n] in self._rows), None)
        if length is None:
            sheet = _BY_NAME.get(squashed(str(key[0]))) if key else None
            return Place(self._name, cell=self._titles.get(sheet) if sheet else None)
        sheet, row = self._rows[key[:length]]
        within = ("value",) if sheet is GENERAL else key[length:]
        paths = {path: n for path, n in self._headers[sheet].columns.items() if type(path) is tuple}
        found = (n for size in (2, 1) for path, n in paths.items() if path[:size] == within[:size])
        return self._place(sheet, row, next(found, None))

    def _place(self, sheet: Sheet, row: int, column: int | None) -> Place:
        from openpyxl.utils import get_column_letter

        cell = f"{get_column_letter(column)}{row}" if column else f"{row}:{row}"
        return Place(self._name, cell=f"{self._titles[sheet]}!{cell}")

    def _fail(self, sheet: Sheet, row: int, column: int | None, message: str) -> None:
        self.problems.append(Problem(message, self._place(sheet, row, column)))

    def _recognised(self, grids: dict[str, Grid]) -> dict[Sheet, Grid]:
        found: dict[Sheet, Grid] = {}
        for title, grid in grids.items():
            if title.strip().startswith(NOTE) or not grid:
                continue
            sheet = _BY_NAME.get(squashed(title))
            if sheet and sheet not in found:
                found[sheet], self._titles[sheet] = grid, title.strip()
            elif meant := sheet or _lookalike(title, grid):
                message = (
                    f"This sheet looks like '{meant.name}' and would be skipped. Move its rows "
                    f"to a sheet of that name, or start its name with {NOTE} if it is not meant."
                )
                self.problems.append(Problem(message, Place(self._name, cell=title)))
        if not found and not self.problems:
            message = "No sheet holds a section of a model. It needs sheets such as 'tables'."
            self.problems.append(Problem(message, Place(self._name)))
        return found

    def _data_rows(self, sheet: Sheet, grid: Grid) -> Iterator[tuple[int, Row]]:
        headers = read_headers(sheet, grid, partial(self._fail, sheet)) if grid else None
        if headers is None:
            return
        self._headers[sheet] = headers
        read = set(headers.columns.values())
        for number, row in grid.items():
            if number > headers.row and read & row.keys() and not repeats(row, grid[headers.row]):
                yield number, row

    def _value(self, sheet: Sheet, number: int, row: Row, of: Path | Link, key: Key) -> Any:
        headers = self._headers[sheet]
        column = headers.columns.get(of)
        cell = headers.cell(row, column) if column else None
        if cell is None:
            return UNSET
        try:
            return meaning(cell, of.header if isinstance(of, Link) else of[-1], key)
        except BadCell as error:
            self._fail(sheet, number, column, str(error))
            return UNSET

    def _read_general(self, grid: Grid, data: dict[str, Any]) -> None:
        for number, row in self._data_rows(GENERAL, grid):
            column = self._headers[GENERAL].columns.get(("key",))
            written = self._value(GENERAL, number, row, ("key",), _LINK)
            if not isinstance(written, str) or ("value",) not in self._headers[GENERAL].columns:
                self._fail(GENERAL, number, column, "Each row here needs a 'key' and a 'value'.")
                continue
            path, key = general_path(written)
            value = self._value(GENERAL, number, row, ("value",), key)
            if value is not UNSET and not _put(data, path, value):
                self._fail(GENERAL, number, column, "This key is set twice. Keep one.")
            for length in range(1, len(path) + 1):
                self._rows.setdefault(path[:length], (GENERAL, number))

    def _read(self, sheet: Sheet, grid: Grid, data: dict[str, Any]) -> Iterator[_Record]:
        parents: dict[Identity, list[_Record]] = {}
        for each in self._records[sheet.parent] if sheet.parent and grid else ():
            own = (str(link.value(each.data)) for link in sheet.own_links)
            parents.setdefault((*each.links, *own), []).append(each)
        lists: dict[KeyPath, list[Any]] = {}
        for number, row in self._data_rows(sheet, grid):
            links = tuple(self._link(sheet, number, row, link) for link in sheet.links)
            parent = self._parent(sheet, number, links, parents) if links else _Record(data, (), ())
            if parent is None:
                continue
            key = (*parent.key, *sheet.path)
            if key not in lists and not _put(parent.data, sheet.path, lists.setdefault(key, [])):
                where = self.locate(key).cell
                self._fail(sheet, number, None, f"This list is also written at {where}. Keep one.")
            record = _Record(self._entry(sheet, number, row), (*key, len(lists[key])), links)
            lists[key].append(record.data)
            self._rows[record.key] = sheet, number
            yield record

    def _link(self, sheet: Sheet, number: int, row: Row, link: Link) -> str | None:
        value = self._value(sheet, number, row, link, _LINK)
        column = self._headers[sheet].columns.get(link)
        if link.default is None and column not in row:
            message = f"This is blank. Each row needs its '{link.header}', even if it is as above."
            self._fail(sheet, number, column, message)
        return link.default if value is UNSET else str(value)

    def _parent(
        self, sheet: Sheet, number: int, links: Identity, parents: dict[Identity, list[_Record]]
    ) -> _Record | None:
        found = parents.get(links, [])
        if len(found) == 1 or None in links or sheet.parent is None:
            return found[0] if found else None
        name, there = ".".join(links), f"the sheet '{sheet.parent.name}'"
        if found:
            rows = " and ".join(str(self.locate(each.key).cell) for each in found[:2])
            message = f"'{name}' is on {there} twice, at {rows}. Keep one."
        else:
            known = map(".".join, parents) if len(self.problems) < _MOST_HINTS else ()
            hint = nearest(name, known) or " Add it there, or remove this row."
            message = f"'{name}' is not on {there}.{hint}"
        self._fail(sheet, number, self._headers[sheet].columns[sheet.links[-1]], message)
        return None

    def _entry(self, sheet: Sheet, number: int, row: Row) -> dict[str, Any]:
        entry: dict[str, Any] = {}
        columns = self._headers[sheet].columns
        for path, column in columns.items():
            if column in row and not isinstance(path, Link):
                value = self._value(sheet, number, row, path, sheet.key(path))
                if value is not UNSET and not _put(entry, path, value):
                    self._fail(sheet, number, column, "Another cell of this row sets this too.")
        if _GRANT in sheet.fields and columns.get(_GRANT) not in row:
            self._fail(sheet, number, columns.get(_GRANT), _blank_grant(sheet.key(_GRANT)))
        return entry


def _blank_grant(key: Key) -> str:
    otherwise = (
        "[] for every role that reaches its domain"
        if key.required
        else f"{DEFAULT} for its default"
    )
    return (
        "The grant 'visible_to' is blank, which could open this to everyone. "
        f"List the roles that may read it, or write {otherwise}."
    )


def _put(holder: Any, path: Path, value: Any) -> bool:
    """Whether there was room. A list's rows take the place of the [] that stood for them."""
    for name in path[:-1]:
        holder = holder.setdefault(name, {})
        if not isinstance(holder, dict):
            return False
    if holder.get(path[-1], []) != []:
        return False
    holder[path[-1]] = value
    return True


def _lookalike(title: str, grid: Grid) -> Sheet | None:
    """The section that a sheet of another name seems to hold."""
    if close := get_close_matches(squashed(title), _BY_NAME, n=1, cutoff=0.8):
        return _BY_NAME[close[0]]
    known = {sheet: likeliest_header(sheet, grid)[1] for sheet in SHEETS}
    best = max(known, key=known.__getitem__)
    return best if known[best] >= _HEADERS_OF_A_LOOKALIKE else None
