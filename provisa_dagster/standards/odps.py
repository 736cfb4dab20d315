"""A data product as an Open Data Product Standard 1.0 document."""

from provisa_dagster.snapshot.types import Product, Snapshot, Table
from provisa_dagster.standards import bitol
from provisa_dagster.standards.bitol import Document, stated


def product_document(snapshot: Snapshot, product: Product) -> Document:
    support = bitol.support(product)
    page = bitol.as_url(product.documentation_url)
    facts = stated(sla=product.sla, ownerRole=product.owner_role, teamRole=product.team_role)
    if not support:
        facts |= stated(support=product.support, supportContact=product.support_contact)
    return stated(
        apiVersion="v1.0.0",
        kind="DataProduct",
        id=product.uri,
        name=product.name,
        **bitol.standing(snapshot, product),
        description=bitol.description(product),
        tags=bitol.distinct(tag.label for tag in product.tags),
        outputPorts=[_port(product, snapshot.table_named[name]) for name in product.members],
        team=bitol.team(product),
        support=support,
        authoritativeDefinitions=[{"type": "businessDefinition", "url": page}] if page else [],
        customProperties=bitol.custom_properties(facts, product.custom_properties),
    )


def _port(product: Product, table: Table) -> Document:
    return stated(
        name=table.name,
        description=table.description,
        type="tables",
        version=bitol.version(product),
        contractId=bitol.contract_id(table),
    )
