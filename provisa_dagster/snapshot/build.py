"""A model, a role and some domains in; a snapshot out. No clock, store or network is used."""

from collections.abc import Sequence
from datetime import date

from provisa_dagster.model.collector import collector_paused
from provisa_dagster.model.types import EVERY, Model
from provisa_dagster.snapshot import groupings
from provisa_dagster.snapshot.absences import withheld_from
from provisa_dagster.snapshot.checks import Checks
from provisa_dagster.snapshot.edges import lineage_warnings, published_edges
from provisa_dagster.snapshot.glossary import Glossary, domains_of
from provisa_dagster.snapshot.scope import Scope
from provisa_dagster.snapshot.sharing import Sharing
from provisa_dagster.snapshot.signals import Signals
from provisa_dagster.snapshot.tables import published_relationships, published_table
from provisa_dagster.snapshot.tags import Tags
from provisa_dagster.snapshot.types import Edge, Snapshot
from provisa_dagster.snapshot.withheld import Scoped


def build_snapshot(
    model: Model,
    role: str,
    domains: Sequence[str] = (EVERY,),
    *,
    today: date,
    last_edges: Sequence[Edge] = (),
    every_table: bool = False,
) -> Scoped:
    """What a catalog that serves `domains`, and all below them, may hold as `role`.

    `today` decides whose grants are in force. `last_edges` is the lineage last published, which
    stands in for any column that can no longer be traced. With `every_table`, a table need not be
    in a data product.
    """
    with collector_paused():
        scope = Scope(model, role, domains, every_table=every_table)
        glossary = Glossary(scope)
        snapshot = _assemble(scope, glossary, groupings.People(model, today), last_edges)
        withheld = withheld_from(snapshot, scope, glossary.approved_unscoped)
        return Scoped(snapshot, withheld, lineage_warnings(scope))


def _assemble(
    scope: Scope, glossary: Glossary, people: groupings.People, last_edges: Sequence[Edge]
) -> Snapshot:
    tags, sharing = Tags(scope.model), Sharing(scope)
    domains = groupings.domains_in_use(scope, domains_of(glossary.approved))
    products = groupings.published_products(scope, domains, people, tags)
    product_of = {member: product.id for product in products for member in product.members}
    tables = {
        table.name: published_table(scope, table, product_of.get(table.name), tags, sharing, people)
        for table in scope.tables
    }
    sources = groupings.published_sources(scope, tags)
    relationships = published_relationships(scope, tags)
    signals = Signals(scope, domains)
    return Snapshot(
        org=scope.model.org,
        role=scope.role,
        sources=sources,
        domains=groupings.published_domains(scope, domains, people),
        products=products,
        tables=tuple(tables.values()),
        relationships=relationships,
        lineage=published_edges(scope, last_edges),
        signals=tuple(signal for table in tables.values() for signal in signals.on(table)),
        terms=glossary.published(domains),
        tags=tags.definitions(),
        checks=tuple(Checks(scope, tables).published()),
    )
