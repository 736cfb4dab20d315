"""A model kept in a file."""

from pathlib import Path
from threading import RLock

from provisa_dagster.model.build import build_model
from provisa_dagster.model.collector import collector_paused
from provisa_dagster.model.document import Document, digest
from provisa_dagster.model.types import Model
from provisa_dagster.problems import BadInput
from provisa_dagster.sources.file.reader import merge
from provisa_dagster.sources.file.tree import Read, Tree


class FileSource:
    def __init__(self, path: Path, org: str | None, read: Read) -> None:
        self._path = path
        self._org = org
        self._read = read
        self._lock = RLock()
        self._model: Model | None = None
        self._paths: tuple[Path, ...] = ()
        self._revision = ""

    def load(self) -> Model:
        with self._lock, collector_paused():
            if self._model is None or self._model.revision != self.revision():
                self._model = None
                document, problems = merge(self._tree(skim=False))
                self._model = build_model(document, self._org, problems)
            return self._model

    def document(self) -> Document:
        with self._lock, collector_paused():
            document, problems = merge(self._tree(skim=False))
        if problems:
            raise BadInput(problems)
        return document

    def revision(self) -> str:
        with self._lock:
            if digest(map(self._content, self._paths)) != self._revision:
                self._tree(skim=True)  # The edit may have changed which files are included.
            return self._revision

    def clear_cache(self) -> None:
        self._model = None

    def close(self) -> None:
        self.clear_cache()

    def _tree(self, *, skim: bool) -> Tree:
        tree = Tree(self._path, self._read, self._org, skim=skim)
        self._paths, self._revision = tree.paths, tree.revision
        return tree

    def _content(self, path: Path) -> bytes | None:
        try:
            return self._read(path)
        except OSError:
            return None
