"""Stages and batches, derived from what items need and follow. Pure."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import groupby, pairwise
from typing import TypeVar

from pydantic_core import to_json

from provisa_dagster.catalogs.protocol import BatchLimit, Binding, Item, Limits

Work = TypeVar("Work", Item, Binding)


def reachable(
    start: Iterable[str], nodes: Mapping[str, Work], links: Callable[[Work], Iterable[str]]
) -> set[str]:
    """The keys of `nodes` that `start` leads to, itself included."""
    seen: set[str] = set()
    pending = list(start)
    while pending:
        key = pending.pop()
        if key not in seen and key in nodes:
            seen.add(key)
            pending.extend(links(nodes[key]))
    return seen


def stages(work: Sequence[Work]) -> list[list[Work]]:
    """Groups that can each run in parallel, every one after all that it needs or follows."""
    by_key = {each.key: each for each in work}
    earlier: dict[str, list[str]] = {}
    for each in work:
        links = dict.fromkeys(each.needs + each.after)
        earlier[each.key] = [key for key in links if key in by_key and key != each.key]
    while True:
        sorter = TopologicalSorter(earlier)
        try:
            sorter.prepare()
            break
        except CycleError as error:
            _break_cycle(list(pairwise(error.args[1])), earlier, by_key)
    position = {key: index for index, key in enumerate(by_key)}
    ordered = []
    while ready := sorter.get_ready():
        ordered.append([by_key[key] for key in sorted(ready, key=position.__getitem__)])
        sorter.done(*ready)
    return ordered


def _break_cycle(
    links: list[tuple[str, str]], earlier: dict[str, list[str]], by_key: Mapping[str, Work]
) -> None:
    """Drop a link that only orders, if the cycle has one."""
    soft = ((first, then) for first, then in links if first not in by_key[then].needs)
    first, then = next(soft, links[0])
    earlier[then].remove(first)


def batches(stage: Sequence[Work], limits: Limits) -> list[list[Work]]:
    """Each of one kind and within its limit, with the holders of a lock kept together."""
    grouped = groupby(
        sorted(stage, key=lambda each: (each.kind, each.locks)), lambda each: each.kind
    )
    return [
        batch
        for kind, of_kind in grouped
        for batch in _filled(of_kind, limits.by_kind.get(kind, limits.default))
    ]


def _filled(work: Iterable[Work], limit: BatchLimit) -> Iterator[list[Work]]:
    batch: list[Work] = []
    batch_bytes = 0
    for each in work:
        size = len(to_json(each.body)) if limit.items > 1 else 0
        if batch and (len(batch) >= limit.items or batch_bytes + size > limit.bytes):
            yield batch
            batch, batch_bytes = [], 0
        batch.append(each)
        batch_bytes += size
    if batch:
        yield batch
