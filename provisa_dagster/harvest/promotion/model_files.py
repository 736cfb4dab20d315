"""Changes a model that is kept in files: each entry where it stands, and new ones in one shard."""

import codecs
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from provisa_dagster.harvest.promotion.entries import Entry, entries_of
from provisa_dagster.harvest.promotion.yaml_edits import edited
from provisa_dagster.model.build import build_model
from provisa_dagster.model.document import Document
from provisa_dagster.problems import BadInput, Place
from provisa_dagster.sources.file.formats import parse_file
from provisa_dagster.sources.file.reader import merge
from provisa_dagster.sources.file.saving import replace_file
from provisa_dagster.sources.file.shards import TEXTS, paths_of, read_bounded
from provisa_dagster.sources.file.sql_files import SQL_FILE
from provisa_dagster.sources.file.tree import Tree
from provisa_dagster.sources.portable import as_read, typed
from provisa_dagster.sources.writing import to_json, to_yaml

_SECTIONS = ("sources", "domains", "data_products", "tables", "relationships")
_SHARDS = "harvested"
_HEADING = b"# Written by `provisa-dagster harvest promote`. Edit freely: your edits are kept.\n"


def edit_files(
    location: str,
    org: str | None,
    change: Callable[[Entry], None],
    shard: str | None,
    *,
    dry_run: bool,
) -> list[str]:
    """The files that change. With no `shard`, new entries join the first of those."""
    paths, read = paths_of(location), dict[str, bytes]()

    def remembered(path: Path) -> bytes:
        content = read_bounded(path)
        read.setdefault(os.path.normpath(path), content)
        return content

    tree = Tree(paths, remembered, org)
    document, problems = merge(tree)
    if problems:
        raise BadInput(problems)
    data = as_read(document.data)  # a copy, in which no alias shares anything
    copies = {section: list(entries_of(data, section)) for section in _SECTIONS}
    change(data)
    lists = dict(_changed_lists(tree, copies, data, read))
    had = {id(entry) for entries in copies.values() for entry in entries}
    added = {key: [e for e in entries_of(data, key) if id(e) not in had] for key in _SECTIONS}
    if any(added.values()):
        home = _home(paths, shard) if shard else next(iter(lists))
        own = _data(home, read) | lists.pop(home, {})
        grown = {key: entries_of(own, key) + new for key, new in added.items() if new}
        lists = {home: own | grown} | lists  # first, since the others may refer to what it declares
    if lists:
        as_edited = Place(f"{location}, as it would be")
        build_model(Document(as_read(data), document.revision, lambda _: as_edited), org)
    contents = {name: _content(name, read, changed) for name, changed in lists.items()}
    if not dry_run:
        if tree.revision.now() != tree.revision.as_read():
            raise BadInput(f"{location} was edited meanwhile, so nothing was written; try again")
        for name, content in contents.items():
            replace_file(Path(name), content)
    return list(contents)


def _changed_lists(
    tree: Tree, copies: dict[str, list[Entry]], data: Entry, read: dict[str, bytes]
) -> Iterator[tuple[str, Entry]]:
    """For each file, the sections of it that change."""
    remaining = {id(entry) for section in _SECTIONS for entry in entries_of(data, section)}
    in_order = {section: iter(entries) for section, entries in copies.items()}
    for file, own in tree.parsed:
        pairs = {key: [(e, next(in_order[key])) for e in entries_of(own, key)] for key in _SECTIONS}
        changed = [
            section
            for section, entries in pairs.items()
            if any(id(new) not in remaining or as_read(new) != old for old, new in entries)
        ]
        if changed:
            written = _data(file.name, read)
            yield (
                file.name,
                {
                    section: [
                        _as_written(raw, new)
                        for raw, (_, new) in zip(written[section], pairs[section], strict=True)
                        if id(new) in remaining
                    ]
                    for section in changed
                },
            )


def _as_written(raw: Entry, new: Entry) -> Entry:
    """SQL that somebody moved to a file of its own stays there."""
    if raw.get(SQL_FILE) is None:
        return new
    return {key: value for key, value in new.items() if key != "view_sql"} | {
        SQL_FILE: raw[SQL_FILE]
    }


def _home(paths: list[Path], shard: str) -> str:
    folder = next(filter(Path.is_dir, paths), None)
    return os.path.normpath(folder / _SHARDS / f"{shard}.yaml" if folder else paths[0])


def _data(name: str, read: dict[str, bytes]) -> Entry:
    return (parse_file(Path(name), read[name]).data or {}) if name in read else {}


def _content(name: str, read: dict[str, bytes], changed: Entry) -> bytes:
    path = Path(name)
    if path.suffix.lower() not in TEXTS:
        raise BadInput(
            f"{name} would have to change, and only YAML and JSON are edited. Put it in a folder "
            "and name that, leaving its own tables out with --table; or use `model convert`"
        )
    old = typed(_data(name, read))
    new = old | typed(changed)
    if name not in read:
        if os.path.lexists(path):
            raise BadInput(f"{name} is in the way, and is not read as part of the model; move it")
        content = _HEADING + to_yaml(new)
    else:
        try:
            content = _rewritten(read[name], old, new)
        except UnicodeError:
            raise BadInput(f"{name} was not edited; save it as UTF-8 first") from None
    if typed(parse_file(path, content).data or {}) != new:
        raise BadInput(
            f"{name} cannot be edited without changing more than was meant, so nothing was "
            "written. Spell out any anchors that its tables use"
        )
    return content


def _rewritten(content: bytes, old: dict[str, Any], new: dict[str, Any]) -> bytes:
    text = content.decode("utf-8-sig")
    if text.lstrip().startswith("{"):
        return to_json(new)
    result = edited(text.replace("\r\n", "\n"), old, new) or ""
    result = result.replace("\n", "\r\n") if "\r\n" in text else result
    return result.encode("utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8")
