"""A snapshot as entities. An item's key is its URN; its body is our part of each aspect."""

from collections.abc import Iterator

from provisa_dagster.catalogs.datahub import assertions, glossary, kinds, shapes
from provisa_dagster.catalogs.datahub.datasets import Datasets
from provisa_dagster.catalogs.datahub.shapes import stated
from provisa_dagster.catalogs.datahub.urns import Urns
from provisa_dagster.catalogs.protocol import Item, Skipped
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Domain, Product, Snapshot

_SIGNALS = {
    "masked": "Some roles see this column masked.",
    "rls_restricted": "Some roles see only some of this table's rows.",
    "visibility_restricted": "Some roles cannot see this column.",
}


def items(snapshot: Snapshot, names: Urns) -> Iterator[Item | Skipped]:
    for tag in snapshot.tags:
        yield _tag(names.tag(tag.id), tag.id, tag.description, mentions.tag(tag.id))
    for kind in sorted({signal.signal for signal in snapshot.signals}):
        yield _tag(names.signal(kind), f"provisa_{kind}", _SIGNALS[kind])
    for domain in snapshot.domains:
        yield _domain(domain, names)
    yield from glossary.items(snapshot, names)
    datasets = Datasets(snapshot, names)
    yield from map(datasets.item, snapshot.tables)
    for product in snapshot.products:
        yield _product(product, datasets, names)
    yield from _relationships_left_out(snapshot, names)
    yield from assertions.items(snapshot, names)


def _tag(urn: str, name: str, description: str, *named: str) -> Item:
    aspects = {"tagProperties": stated(name=name, description=description), "status": shapes.LIVE}
    return Item(urn, kinds.TAG, {"urn": urn, "aspects": aspects}, name, frozenset(named))


def _domain(domain: Domain, names: Urns) -> Item:
    urn = names.domain(domain.id)
    parent = names.domain(domain.parent) if domain.parent else None
    aspects = stated(
        domainProperties=stated(
            name=domain.id.removeprefix(f"{domain.parent}/"),
            description=domain.description,
            parentDomain=parent,
            customProperties=shapes.properties(Uri=domain.uri, Steward=domain.steward),
        ),
        ownership=stated(owners=shapes.owners("DATA_STEWARD", domain.steward, domain.stewards)),
    )
    return Item(
        key=urn,
        kind=kinds.DOMAIN,
        body={"urn": urn, "aspects": aspects},
        asset=domain.id,
        mentions=frozenset({mentions.domain(domain.id)}),
        needs=(parent,) if parent else (),
    )


def _product(product: Product, datasets: Datasets, names: Urns) -> Item:
    urn, domain = names.product(product.id), names.domain(product.domain)
    members = [datasets.urn_of[name] for name in product.members]
    owners = shapes.owners("BUSINESS_OWNER", product.owner_role, product.owners)
    team = shapes.owners("TECHNICAL_OWNER", product.team_role, product.team)
    aspects = stated(
        dataProductProperties=stated(
            name=product.name,
            description=product.purpose,
            externalUrl=product.documentation_url,
            customProperties=_product_properties(product),
            assets=[{"destinationUrn": member, "outputPort": True} for member in members],
        ),
        status=shapes.LIVE,
        ownership=stated(owners=owners + team),
        domains={"domains": [domain]},
        globalTags=shapes.global_tags(names, product.tags),
    )
    named = (
        mentions.product(product.id),
        mentions.domain(product.domain),
        *map(mentions.table, product.members),
        *(mentions.tag(tag.id) for tag in product.tags),
    )
    return Item(
        key=urn,
        kind=kinds.PRODUCT,
        body={"urn": urn, "aspects": aspects},
        asset=product.id,
        mentions=frozenset(named),
        needs=(domain,),
        after=(*members, *(names.tag(tag.id) for tag in product.tags)),
    )


def _product_properties(product: Product) -> dict[str, str]:
    return shapes.properties(
        Uri=product.uri,
        Id=product.id,
        Version=product.version,
        Status=product.status,
        Published=product.publish,
        Limitations=product.limitations,
        Usage=product.usage,
        Sla=product.sla,
        Support=product.support,
        SupportContact=product.support_contact,
        Properties=dict(product.custom_properties),
    )


def _relationships_left_out(snapshot: Snapshot, names: Urns) -> Iterator[Skipped]:
    for table, joins in snapshot.relationships_by_source.items():
        if snapshot.table_named[table].source in names.attach:
            ids = ", ".join(join.id for join in joins)
            yield Skipped(table, f"an attached table's keys are the crawler's; left out: {ids}")
