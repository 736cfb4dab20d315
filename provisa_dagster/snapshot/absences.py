"""All that the model has and a snapshot lacks, each with its cause."""

from collections.abc import Iterable, Iterator

from provisa_dagster.model.types import Model, Term
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.glossary import domains_of
from provisa_dagster.snapshot.scope import Scope
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.snapshot.withheld import Cause


def withheld_from(snapshot: Snapshot, scope: Scope, terms: list[Term]) -> dict[str, Cause]:
    """`terms` are those that would be approved if every column were published."""
    withheld = dict(_tables_and_columns(scope))
    present = set(_groupings_in(snapshot))
    for mention, cause in _groupings_possible(scope, terms):
        if mention not in present:
            withheld[mention] = cause
    return withheld


def _tables_and_columns(scope: Scope) -> Iterator[tuple[str, Cause]]:
    for table in scope.model.tables.values():
        if cause := scope.table_cause(table):
            yield mentions.table(table.name), cause
            continue
        shown = scope.published[table.name]
        for column in table.columns:
            if column.name not in shown and (cause := scope.column_cause(table, column)):
                yield mentions.column(table.name, column.name), cause


def _groupings_in(snapshot: Snapshot) -> Iterator[str]:
    yield from (mentions.source(source.id) for source in snapshot.sources)
    yield from (mentions.schema(table.source, table.schema) for table in snapshot.tables)
    yield from (mentions.domain(domain.id) for domain in snapshot.domains)
    yield from (mentions.product(product.id) for product in snapshot.products)
    yield from (mentions.relationship(each.id) for each in snapshot.relationships)
    yield from (mentions.tag(tag.id) for tag in snapshot.tags)
    yield from (mentions.term(term.name) for term in snapshot.terms)


def _groupings_possible(scope: Scope, terms: list[Term]) -> Iterator[tuple[str, Cause]]:
    """What would be published if every table and column were. An empty grouping is just gone."""
    model = scope.model
    tables = model.tables.values()
    sources = _distinct(table.source for table in tables)
    products = _distinct(table.product for table in tables if table.product)
    domains = _distinct(
        (
            *(table.domain for table in tables),
            *(model.products[product].domain for product in products),
            *domains_of(terms),
        )
    )
    for mention in (
        *map(mentions.source, sources),
        *(mentions.schema(table.source, table.schema) for table in tables),
        *map(mentions.product, products),
        *map(mentions.tag, _tags_in_use(model, {"source": sources, "product": products})),
    ):
        yield mention, Cause.NOTHING_PUBLISHED
    for domain in (each for start in domains for each in scope.access.domain_chain(start)):
        yield mentions.domain(domain), scope.domain_cause(domain) or Cause.NOTHING_PUBLISHED
    for relationship in model.relationships:
        yield mentions.relationship(relationship.id), Cause.NAMES_WITHHELD
    for term in terms:
        yield mentions.term(term.name), Cause.NAMES_WITHHELD


def _tags_in_use(model: Model, inhabited: dict[str, dict[str, None]]) -> Iterator[str]:
    for table in model.tables.values():
        yield from table.derived_tags
    for each in model.assignments:
        if each.object_type not in inhabited or each.target in inhabited[each.object_type]:
            yield each.tag


def _distinct(names: Iterable[str]) -> dict[str, None]:
    return dict.fromkeys(names)
