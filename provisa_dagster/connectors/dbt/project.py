"""What the artifacts say of a project's tables, lineage and tests. Pure."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from hashlib import sha256
from typing import Literal

from provisa_dagster.connectors.dbt.artifacts import Built, Catalog, Manifest, Node, RunResults
from provisa_dagster.connectors.found import (
    Extraction,
    Flow,
    FoundColumn,
    FoundTable,
    FoundTest,
    Keys,
    Kind,
    Relation,
    Unreadable,
)

_MAKE_TABLES = ("model", "seed", "snapshot", "source")
_NEWEST_MANIFEST = 12
_SOURCE_TYPES = {"postgres": "postgresql", "fabric": "sqlserver", "synapse": "sqlserver"}
_VERDICTS: dict[str, Literal["pass", "warn", "fail"]] = {
    "pass": "pass",
    "warn": "warn",
    "fail": "fail",
}
_NOT_BUILT = "catalog.json does not list its columns; build it, then run `dbt docs generate`"


class Project:
    def __init__(self, manifest: Manifest, catalog: Catalog | None, run: RunResults | None) -> None:
        self._manifest, self._run = manifest, run
        # A source that names a model's table comes first, so that the model's account wins.
        self._nodes = manifest.sources | manifest.nodes
        self._built = catalog.sources | catalog.nodes if catalog else {}
        self._tables = {
            id_: _table(node, self._built.get(id_))
            for id_, node in self._nodes.items()
            if node.resource_type in _MAKE_TABLES and node.materialized != "ephemeral"
        }

    def extraction(self) -> Extraction:
        ids = {table.relation: id_ for id_, table in self._tables.items()}
        adapter = self._manifest.adapter
        return Extraction(
            tuple(self._tables[id_] for id_ in ids.values() if self._tables[id_].columns),
            tuple(dict.fromkeys(self._flows())),
            tuple(self._tests()),
            tuple(
                Unreadable(_NOT_BUILT, relation.database or None, relation.schema, relation.name)
                for relation, id_ in ids.items()
                if id_ not in self._built
            ),
            tuple(self._warnings()),
            _SOURCE_TYPES.get(adapter or "", adapter),
        )

    def _flows(self) -> Iterator[Flow]:
        for id_, table in self._tables.items():
            yield from (Flow(each.relation, table.relation) for each in self._read_by(id_))

    def _read_by(self, id_: str) -> Iterator[FoundTable]:
        """An ephemeral model has no table, so what it reads stands for it."""
        pending, seen = list(self._nodes[id_].parents), set()
        for parent in pending:
            if parent in self._nodes and parent not in seen:
                seen.add(parent)
                if parent in self._tables:
                    yield self._tables[parent]
                else:
                    pending += self._nodes[parent].parents

    def _tests(self) -> Iterator[FoundTest]:
        run = self._run
        results = {each.unique_id: each for each in run.results} if run and _tested(run) else {}
        for id_, node in self._nodes.items():
            if node.resource_type != "test" or not (test := self._test(id_, node)):
                continue
            if run and (result := results.get(id_)) and (verdict := _VERDICTS.get(result.status)):
                ended = (result.timing and result.timing[-1].completed_at) or run.generated_at
                at = ended.replace(tzinfo=ended.tzinfo or UTC)
                test = replace(test, status=verdict, at=at, failures=result.failures)
            yield test

    def _test(self, id_: str, node: Node) -> FoundTest | None:
        # A test of a source has no attached node, and depends on that source last.
        subject = node.attached_node or next(reversed(node.parents), "")
        if not (table := self._tables.get(subject)):
            return None
        written = (node.column_name or "").strip('"`').lower()
        column = next((each.name for each in table.columns if each.name.lower() == written), None)
        # dbt spells a generic test's arguments, data values among them, into its name and id.
        name = " on ".join(filter(None, (node.test_kind, column))) if node.test_kind else node.name
        digest = sha256(id_.encode()).hexdigest()[:16]
        return FoundTest(digest, table.relation, column, name, node.test_kind or "custom_sql")

    def _warnings(self) -> Iterator[str]:
        version = re.search(r"v(\d+)\.json", self._manifest.version)
        if version and int(version[1]) > _NEWEST_MANIFEST:
            yield f"manifest.json is of version {version[1]}, and is read as {_NEWEST_MANIFEST}"
        if self._run and not _tested(self._run):
            yield (
                f"run_results.json is from `dbt {self._run.command}`, so it holds no test results; "
                "copy it after `dbt build` or `dbt test`, before `dbt docs generate` overwrites it"
            )


def _tested(run: RunResults) -> bool:
    return run.command in ("build", "test")


def _table(node: Node, built: Built | None) -> FoundTable:
    columns = tuple(_columns(node, built))
    made_as = (built.type if built else node.materialized or "").lower().replace(" ", "_")
    kind: Kind = "table"
    if "view" in made_as:
        kind = "materialized_view" if "materialized" in made_as else "view"
    return FoundTable(
        Relation(node.schema_name or "", node.table or node.name, node.database or ""),
        columns,
        kind,
        node.description or (built and built.comment) or None,
        view_sql=None if kind == "table" else node.compiled_code,
        keys=_keys(node, {each.name.lower(): each.name for each in columns}),
        origin=node.resource_type,
    )


def _columns(node: Node, built: Built | None) -> Iterator[FoundColumn]:
    """The manifest has those that somebody documented, in the case that they wrote."""
    if built is None:
        for each in node.columns.values():
            yield FoundColumn(each.name, each.data_type or "", comment=each.description or None)
        return
    described = {each.name.lower(): each.description for each in node.columns.values()}
    for column in sorted(built.columns.values(), key=lambda column: column.index):
        comment = described.get(column.name.lower()) or column.comment or None
        yield FoundColumn(column.name, column.type, comment=comment)


def _keys(node: Node, spelt: dict[str, str]) -> Keys:
    """Those that are declared. The manifest's own `primary_key` is a guess from the tests."""
    declared = [(each.type, each.columns) for each in node.constraints]
    declared += (
        (on.type, [each.name]) for each in node.columns.values() for on in each.constraints
    )
    keys = [(kind, tuple(spelt.get(n.lower(), n) for n in names)) for kind, names in declared]
    primary = next((columns for kind, columns in keys if kind == "primary_key"), ())
    return Keys(primary, tuple(columns for kind, columns in keys if kind == "unique"))
