"""The lineage that is published: an edge whose two ends both are, and nothing in its place."""

import re
from collections.abc import Sequence

from provisa_dagster.model.types import Table
from provisa_dagster.problems import Notice
from provisa_dagster.snapshot.scope import Scope
from provisa_dagster.snapshot.types import ColumnName, Edge
from provisa_dagster.snapshot.views import tracer_of

_OPENING_QUOTE = re.compile(r"""(?<!\w)['"]""")


def published_edges(scope: Scope, last_edges: Sequence[Edge]) -> tuple[Edge, ...]:
    last: dict[ColumnName, dict[ColumnName, Edge]] = {}
    for edge in last_edges:
        last.setdefault(edge.target, {})[edge.source] = edge
    edges: list[Edge] = []
    for view in _views(scope):
        origins = tracer_of(scope.model).lineage(view).origins
        for column in scope.published[view.name]:
            target = ColumnName(view.name, column)
            if column in origins:
                into = [
                    Edge(ColumnName(origin.table, origin.column), target, origin.transforms)
                    for origin in origins[column]
                ]
            else:
                into = list(last.get(target, {}).values())
            into.sort(key=lambda edge: (edge.source.table, edge.source.column))
            edges += [e for e in into if scope.publishes(e.source.table, [e.source.column])]
    return tuple(edges)


def lineage_warnings(scope: Scope) -> tuple[Notice, ...]:
    """A cause that quotes a name is left to `explain`, since that name may be withheld."""
    warnings = []
    for view in _views(scope):
        lineage = tracer_of(scope.model).lineage(view)
        if not lineage.problems:
            continue
        unresolved = [name for name in scope.published[view.name] if name not in lineage.origins]
        sentences = [
            f"Lineage could not be worked out for {', '.join(unresolved)}; any edges that were "
            "published before are kept."
            if unresolved
            else "Part of this view could not be traced.",
            *(problem for problem in lineage.problems if not _OPENING_QUOTE.search(problem)),
            "`provisa-dagster explain` on the view gives every cause.",
        ]
        warnings.append(Notice(view.name, " ".join(sentences)))
    return tuple(warnings)


def _views(scope: Scope) -> list[Table]:
    return [table for table in scope.tables if table.is_view]
