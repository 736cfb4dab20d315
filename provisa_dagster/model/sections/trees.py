"""The parent links of roles and of domains."""

from collections.abc import Mapping

from provisa_dagster.model.sections.entry import Entry


def check_cycles(
    kind: str, key: str, parents: Mapping[str, str | None], entries: Mapping[str, Entry]
) -> None:
    """Reports each cycle once."""
    settled: set[str] = set()
    for start in entries:
        path: dict[str, None] = {}
        current: str | None = start
        while current is not None and current not in settled and current not in path:
            path[current] = None
            current = parents.get(current)
        if current is not None and current in path:
            cycle = " -> ".join([*list(path)[list(path).index(current) :], current])
            entries[current].fail(key, f"The {kind}s form a cycle: {cycle}. Remove one parent.")
        settled.update(path)
