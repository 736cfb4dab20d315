"""A product in the fields of a listing, each within Analytics Hub's limits. Pure."""

import re

from provisa_dagster.catalogs.analytics_hub.home import Home
from provisa_dagster.catalogs.protocol import Body, Skipped
from provisa_dagster.catalogs.warehouse.descriptions import marked, product_text
from provisa_dagster.snapshot.types import Product

_CONTACT = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+|https?://\S+")
_NOT_IN_A_DESCRIPTION = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def listing_fields(product: Product, home: Home) -> tuple[Body, list[Skipped]]:
    name = _display_name(product.name) or _display_name(home.dataset_for(product.id).id)
    description = _cut(_NOT_IN_A_DESCRIPTION.sub(" ", product.purpose), 2_000)
    contact = product.support_contact or ""
    warnings = []
    if name != product.name:
        rule = "63 bytes of letters, digits, spaces, _, - and &"
        warnings.append(f"its listing is named {name}, since a name has at most {rule}")
    if description != product.purpose:
        rule = "2,000 bytes and no control character"
        warnings.append(f"its whole purpose is only in the documentation: a description has {rule}")
    if contact and not (_CONTACT.fullmatch(contact) and len(contact.encode()) <= 1_000):
        warnings.append("its listing has no contact: `support_contact` is no e-mail address or URL")
        contact = ""
    fields = {
        "displayName": name,
        "description": description,
        "documentation": marked(_documentation(product), home.signature | {"product": product.id}),
        "primaryContact": contact,
    }
    return fields, [Skipped(product.id, each) for each in warnings]


def _documentation(product: Product) -> str:
    """Markdown, in which the model's prose can open neither a tag nor a link."""
    prose = re.sub(r"[\\<\[]", r"\\\g<0>", product_text(product))
    return f"{prose}\n\n[Documentation](<{product.documentation_url}>)".lstrip()


def _display_name(name: str) -> str:
    return _cut(" ".join(re.sub(r"[^\w&-]", " ", name).split()), 63).strip()


def _cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")
