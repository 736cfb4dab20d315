"""What ODPS and ODCS, the two Bitol standards, say alike about a product."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from pydantic_core import to_jsonable_python

from provisa_dagster.snapshot.types import Product, Snapshot, Table

Document = dict[str, Any]

_EMAIL = re.compile(r"(?:mailto:)?([^\s@:<>,]+@[^\s@:<>,/]+)")
_URL = re.compile(
    r"[a-z][a-z0-9+.-]*://[\w.%~-]+(?::\d+)?(?:[/?][^#]*)?(?:#[^#]*)?", re.ASCII | re.IGNORECASE
)
_BARE_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")


def stated(**fields: object) -> Document:
    """Without the empty fields, since both standards refuse a null."""
    return {key: value for key, value in fields.items() if value not in (None, "", [], {})}


def plain(value: object) -> Any:
    """A value that the model's author wrote, as JSON: a YAML date becomes its text."""
    return to_jsonable_python(value, inf_nan_mode="strings", bytes_mode="base64")


def custom_properties(*groups: Mapping[str, object]) -> list[Document]:
    return [
        {"property": str(name), "value": plain(value)}
        for group in groups
        for name, value in group.items()
    ]


def distinct(labels: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(labels))


def contract_id(table: Table) -> str:
    return table.uri


def version(product: Product) -> str:
    return product.version or "unversioned"


def standing(snapshot: Snapshot, product: Product) -> Document:
    return stated(
        version=version(product),
        status=product.status or ("active" if product.publish else "draft"),
        tenant=snapshot.org,
        domain=product.domain,
    )


def description(product: Product) -> Document:
    return stated(purpose=product.purpose, limitations=product.limitations, usage=product.usage)


def team(product: Product) -> Document:
    """A member needs a user name, so a role that nobody holds shows only as a property."""
    members: dict[str, Document] = {}
    for role, people in (("owner", product.owners), ("member", product.team)):
        for person in people:
            username = person.handle
            members.setdefault(username, {"username": username, "role": role})
    return stated(name=product.team_role or product.owner_role, members=list(members.values()))


def support(product: Product) -> list[Document]:
    """Empty unless the contact is an address or a link."""
    contact = (product.support_contact or "").strip()
    if address := _EMAIL.fullmatch(contact):
        channel, url = "email", f"mailto:{quote(address[1], safe='@+')}"
    elif link := as_url(contact):
        channel, url = "web", link
    else:
        return []
    return [stated(channel=channel, url=url, description=product.support)]


def as_url(text: str) -> str | None:
    """A link as it was pasted, escaped to be a valid URI; None if it is not one link."""
    url = quote(_BARE_PERCENT.sub("%25", text), safe="%/:?#@!$&'()*+,;=")
    return url if _URL.fullmatch(url) and len(text.split()) == 1 else None
