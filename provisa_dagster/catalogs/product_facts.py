"""A product's facts under their labels, for catalogs that can hold them only as text. Pure."""

from provisa_dagster.snapshot.types import Product


def support_facts(product: Product) -> dict[str, str | None]:
    return {
        "Service level": product.sla,
        "Support": product.support,
        "Support contact": product.support_contact,
        "Owner role": product.owner_role,
        "Team role": product.team_role,
        "Documentation": product.documentation_url,
    }
