"""The revision of a model's files."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from provisa_dagster.model.document import digest
from provisa_dagster.sources.file.shards import Read, Shard, find_shards

Fetch = Callable[[], bytes | OSError]


class Revision:
    """The digest of what was read, and the way to take it again without parsing anything."""

    def __init__(self, paths: Sequence[Path], read: Read, shards: list[Shard]) -> None:
        self._find = partial(find_shards, paths, read)
        self._fetches: list[Fetch] = []
        self._digests = [_of_shards(shards)]

    def add(self, fetch: Fetch) -> bytes | OSError:
        content = fetch()
        self._fetches.append(fetch)
        self._digests.append(_of(content))
        return content

    def as_read(self) -> str:
        return digest(self._digests)

    def now(self) -> str:
        return digest([_of_shards(self._find()), *(_of(fetch()) for fetch in self._fetches)])


def _of(content: bytes | OSError) -> bytes:
    return digest([content if isinstance(content, bytes) else None]).encode()


def _of_shards(shards: list[Shard]) -> bytes:
    """A shard's name counts, since its format and its relative paths depend on that."""
    names = (os.fsencode(each.path.relative_to(each.home)) for each in shards if each.is_found)
    return digest([*names, *(_of(each.content) for each in shards)]).encode()
