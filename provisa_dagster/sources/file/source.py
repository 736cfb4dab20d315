"""A model kept in a file, a folder, or several of either."""

from pathlib import Path
from threading import RLock

from provisa_dagster.model.build import build_model
from provisa_dagster.model.collector import collector_paused
from provisa_dagster.model.document import Document
from provisa_dagster.model.types import Model
from provisa_dagster.problems import BadInput
from provisa_dagster.sources.file.reader import merge
from provisa_dagster.sources.file.revision import Revision
from provisa_dagster.sources.file.shards import Read, paths_of
from provisa_dagster.sources.file.tree import Tree


class FileSource:
    def __init__(self, path: Path, org: str | None, read: Read) -> None:
        self._path = path
        self._org = org
        self._read = read
        self._lock = RLock()
        self._model: Model | None = None
        self._revision: Revision | None = None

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
            last = self._revision
            if last is None or last.now() != last.as_read():
                last = self._tree(skim=True).revision  # An edit may name other files.
            return last.as_read()

    def clear_cache(self) -> None:
        self._model = None

    def close(self) -> None:
        self.clear_cache()

    def _tree(self, *, skim: bool) -> Tree:
        tree = Tree(paths_of(str(self._path)), self._read, self._org, skim=skim)
        self._revision = tree.revision
        return tree
