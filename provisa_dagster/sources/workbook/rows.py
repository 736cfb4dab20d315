"""Typed data as the rows of each sheet."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from provisa_dagster.model.shape.key import text
from provisa_dagster.sources.workbook.cells import DEFAULT, spelling, storable_json
from provisa_dagster.sources.workbook.layout import (
    GENERAL,
    SHEETS,
    Link,
    Path,
    Sheet,
    general_path,
    is_plain,
)

Written = str | bool | int | float
Row = dict[Path | Link, Written]

_GRANT = ("visible_to",)
_TEXT = text("")


@dataclass
class _Holder:
    """A copy of an entry, from which each list that gets a sheet is taken out."""

    data: dict[str, Any]
    links: dict[Link, str] = field(default_factory=dict)


def rows_of(data: dict[str, Any]) -> dict[Sheet, list[Row]]:
    model = _Holder(dict(data))
    holders: dict[Sheet, list[_Holder]] = {}
    for sheet in SHEETS:
        parents = _linked(sheet, holders[sheet.parent]) if sheet.parent else [model]
        holders[sheet] = [
            _Holder(dict(entry), parent.links)
            for parent in parents
            for entry in _taken(parent.data, sheet.path)
        ]
    rows = {sheet: [_row(sheet, each) for each in holders[sheet]] for sheet in SHEETS}
    return rows | {GENERAL: list(_general_rows(model.data, ()))}


def _linked(sheet: Sheet, parents: list[_Holder]) -> list[_Holder]:
    """Those that a row can name. Any other keeps its list in a cell of its own row."""
    linked = [
        _Holder(each.data, each.links | {link: link.value(each.data) for link in sheet.own_links})
        for each in parents
    ]
    names = [tuple(map(str, each.links.values())) for each in linked]
    counts = Counter(names)
    return [
        each
        for each, name in zip(linked, names, strict=True)
        if counts[name] == 1 and name == tuple(each.links.values())
    ]


def _taken(holder: dict[str, Any], path: Path) -> list[dict[str, Any]]:
    """The list's entries, taken out of the holder, if each of them can be a row."""
    value = holder.get(path[0])
    if len(path) > 1:
        if not isinstance(value, dict):
            return []
        holder[path[0]] = rest = dict(value)
        return _taken(rest, path[1:])
    if isinstance(value, list) and value and all(each and isinstance(each, dict) for each in value):
        del holder[path[0]]
        return value
    return []


def _row(sheet: Sheet, holder: _Holder) -> Row:
    row: Row = {link: spelling(value, link.header, _TEXT) for link, value in holder.links.items()}
    for name, value in holder.data.items():
        cells: dict[Path, Any] = {(name,): value}
        if sheet.spreads(name) and isinstance(value, dict) and value:
            spread: dict[Path, Any] = {(name, inner): each for inner, each in value.items()}
            if all(sheet.meaning(sheet.header(path)) == path for path in spread):
                cells = spread
        for path, each in cells.items():
            row[path] = spelling(each, path[-1], sheet.key(path))
    if _GRANT in sheet.fields:
        row.setdefault(_GRANT, DEFAULT)
    return row


def _general_rows(holder: dict[str, Any], above: Path) -> Iterator[Row]:
    for name, value in holder.items():
        path = (*above, name)
        if isinstance(value, dict) and value and all(_is_dotted((*path, each)) for each in value):
            yield from _general_rows(value, path)
        else:
            written = ".".join(path) if _is_dotted(path) else storable_json(name)
            yield {
                ("key",): written,
                ("value",): spelling(value, "value", general_path(written)[1]),
            }


def _is_dotted(path: Path) -> bool:
    return all(map(is_plain, path)) and general_path(".".join(path))[0] == path
