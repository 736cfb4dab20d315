"""`data_products`."""

from provisa_dagster.model.sections.domains import Domains
from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.sections.roles import Roles
from provisa_dagster.model.syntax.scalars import as_meant
from provisa_dagster.model.types import Product


def read_products(top: Entry, domains: Domains, roles: Roles) -> dict[str, Product]:
    return {
        product_id: Product(
            product_id,
            domain=domains.of(entry),
            name=entry.required("name"),
            publish=entry.flag("publish"),
            purpose=entry.text("purpose") or "",
            limitations=entry.text("limitations") or "",
            usage=entry.text("usage") or "",
            version=entry.text("version"),
            status=entry.text("status"),
            sla=entry.text("sla"),
            support=entry.text("support"),
            support_contact=entry.text("support_contact"),
            owner_role=_owner(entry, product_id, roles),
            team_role=roles.optional(entry, "team_role"),
            custom_properties=entry.free_form(
                ("custom_properties",), entry.section("custom_properties").data, as_meant
            ),
        )
        for product_id, entry in top.identified("data_products", "product")
    }


def _owner(entry: Entry, product_id: str, roles: Roles) -> str | None:
    """Provisa drops `owner` unread, so in a working file it may hold anything."""
    owner = entry.text("owner")
    if entry.raw("owner_role") is not None or owner is None:
        return roles.optional(entry, "owner_role")
    if roles.note(owner):
        return owner
    entry.warn("owner", "Its owner is not a role, so it has none. Set owner_role.", product_id)
    return None
