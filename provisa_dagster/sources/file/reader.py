"""One document from a model's files."""

from bisect import bisect_right
from pathlib import Path
from typing import Any

from provisa_dagster.model.collector import collector_paused
from provisa_dagster.model.document import Document
from provisa_dagster.problems import BadInput, KeyPath, Place, Problem
from provisa_dagster.sources.file.formats import File
from provisa_dagster.sources.file.shards import Read, read_bounded
from provisa_dagster.sources.file.tree import Tree


def read_document(path: Path, read: Read = read_bounded) -> Document:
    """Raises `BadInput` with every problem of the files' form."""
    with collector_paused():
        document, problems = merge(Tree([path], read, org=None))
    if problems:
        raise BadInput(problems)
    return document


def merge(tree: Tree) -> tuple[Document, list[Problem]]:
    """Lists are appended. Any other key may be in several files only with one value."""
    if not tree.whole:
        raise BadInput(tree.problems)
    data: dict[str, Any] = {}
    origins = _Origins(tree.parsed[0][0])
    problems = list(tree.problems)
    for file, own in tree.parsed:
        for key, value in own.items():
            earlier = data.get(key)
            if earlier is None:
                data[key] = value
                origins.by_key[key] = [(0, file)]
            elif isinstance(earlier, list) and isinstance(value, list):
                data[key] = earlier + value
                origins.by_key[key].append((len(earlier), file))
            elif value is not None and value != earlier:
                message = (
                    f"It differs from the value at {origins.locate((key,))}, and only lists "
                    "are merged across files. Keep it in one file."
                )
                problems.append(file.problem((key,), message))
    return Document(data, tree.revision.as_read(), origins.locate), problems


class _Origins:
    def __init__(self, root: File) -> None:
        self._root = root
        self.by_key: dict[str | int, list[tuple[int, File]]] = {}
        """The files that gave each top-level key, with the index of their first item."""

    def locate(self, key: KeyPath) -> Place:
        if not key or key[0] not in self.by_key:
            return self._root.place(())
        origins = self.by_key[key[0]]
        if len(key) == 1 or not isinstance(key[1], int):
            return origins[0][1].place(key)
        start, file = origins[bisect_right(origins, key[1], key=lambda origin: origin[0]) - 1]
        return file.place((key[0], key[1] - start, *key[2:]))
