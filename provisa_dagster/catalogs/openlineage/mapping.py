"""A snapshot as items, and what the catalog lists as bindings. Nothing here connects."""

from collections.abc import Iterator
from typing import Any

from provisa_dagster.catalogs.openlineage.names import original
from provisa_dagster.catalogs.protocol import Binding, Body, Item
from provisa_dagster.catalogs.results import ASSERTION, mentioned_by
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Snapshot, Table
from provisa_dagster.standards import openlineage
from provisa_dagster.standards import openlineage_checks as checks
from provisa_dagster.standards.facts import mentioned_by_relationship, stated
from provisa_dagster.standards.openlineage_facets import ENTRY_SOURCE, MARK, Naming, is_ours

TABLE = "table"
"""A table's or a view's dataset."""
LINEAGE = "lineage"
"""A view's job and its run."""
KEEP = "keep"
"""In a dataset's body, and never sent: which of the things that Marquez holds are to stay."""


def items(snapshot: Snapshot, naming: Naming) -> Iterator[Item]:
    verdicts: dict[str, list[str]] = {}
    for assertion in snapshot.assertions:
        verdicts.setdefault(assertion.table, []).append(checks.identity_of(assertion))
    datasets = {
        table.name: openlineage.dataset(snapshot, table, naming) | _kept(table, verdicts)
        for table in snapshot.tables
    }
    for table in snapshot.tables:
        key, dataset = _key(TABLE, table.name), datasets[table.name]
        named = _mentioned(table.name, dataset["facets"])
        yield Item(key, TABLE, dataset, table.name, named, locks=(key,))
        if table.kind != "table":
            # A run rewrites every dataset it names, so it waits for each and keeps others off it.
            ends = _dataset_keys(table.name, *openlineage.upstream_of(snapshot, table))
            yield Item(
                _key(LINEAGE, table.name),
                LINEAGE,
                openlineage.view_run(snapshot, table, naming, datasets),
                table.name,
                named,
                needs=ends,
                locks=ends,
            )
    yield from assertion_items(snapshot, naming)


def assertion_items(snapshot: Snapshot, naming: Naming) -> Iterator[Item]:
    for assertion in snapshot.assertions:
        job = checks.job(snapshot.org, assertion, naming)
        yield Item(
            _key(ASSERTION, job["name"]), ASSERTION, job, assertion.table, mentioned_by(assertion)
        )


def assertion_binding(mark: Body, job: Body) -> Binding:
    named = mentions.assertion(mark["check"], mark["table"], mark.get("column"))
    return Binding(_key(ASSERTION, job["name"]), ASSERTION, mark["table"], mentions=named)


def job_name(binding: Binding, naming: Naming) -> str:
    if binding.kind == ASSERTION:
        return binding.key.partition(":")[2]
    return str(openlineage.job(binding.asset, naming)["name"])


def table_key(table: str) -> str:
    return _key(TABLE, table)


def dataset_binding(facets: Body) -> Binding:
    table = facets[MARK]["table"]
    key = _key(TABLE, table)
    return Binding(key, TABLE, table, mentions=_mentioned(table, facets), locks=(key,))


def job_binding(view: str, job: Body) -> Binding:
    tables = (view, *(original(each["name"]) for each in job["inputs"]))
    ends = _dataset_keys(*tables)
    named = frozenset(map(mentions.table, tables))
    return Binding(_key(LINEAGE, view), LINEAGE, view, mentions=named, needs=ends, locks=ends)


def _kept(table: Table, verdicts: dict[str, list[str]]) -> Body:
    kept = stated(descriptions=table.locked or None, verdicts=sorted(verdicts.get(table.name, ())))
    return {KEEP: kept} if kept else {}


def _key(kind: str, table: str) -> str:
    return f"{kind}:{table}"


def _dataset_keys(*tables: str) -> tuple[str, ...]:
    return tuple(_key(TABLE, table) for table in tables)


def _mentioned(table: str, facets: Body) -> frozenset[str]:
    """Read from the facets themselves, so that it is known even when only the catalog has them."""

    def said(facet: str, key: str) -> Any:
        return facets[facet].get(key, {}) if is_ours(facets.get(facet)) else {}

    columns = (column["name"] for column in said("provisa_table", "columns"))
    named = set(mentions.table_with_columns(table, columns))
    tags = (tag for tag in said("tags", "tags") if tag.get("source") == ENTRY_SOURCE)
    named.update(mentions.tag(tag["key"]) for tag in tags)
    for mention, name in (
        (mentions.source, said("provisa_table", "source").get("id")),
        (mentions.domain, said("provisa_domain", "id")),
        (mentions.product, said("provisa_product", "id")),
    ):
        if name:
            named.add(mention(name))
    for relationship in said("provisa_relationships", "relationships"):
        named |= mentioned_by_relationship(relationship)
    for derivation in said("columnLineage", "fields").values():
        for each in derivation["inputFields"]:
            named |= mentions.table_with_columns(original(each["name"]), [original(each["field"])])
    return frozenset(named)
