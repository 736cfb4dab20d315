"""A listing's manifest. Pure."""

import re
from collections.abc import Collection, Iterator
from ipaddress import ip_address
from urllib.parse import urlsplit

import yaml

from provisa_dagster.catalogs.protocol import Body, Skipped
from provisa_dagster.catalogs.snowflake_horizon.quoting import as_written
from provisa_dagster.catalogs.snowflake_horizon.settings import EMAIL, Audience, Listing
from provisa_dagster.catalogs.warehouse.descriptions import product_text
from provisa_dagster.names.lengths import cut
from provisa_dagster.snapshot.types import Product

_MOST_FEATURED = 5
_LONGEST = {"title": 110, "description": 7_500}


def about_product(product: Product, listing: Listing) -> Body:
    """All of the manifest that does not name a view."""
    audiences = {"access": listing.access, "discovery": listing.discovery}
    contact = product.support_contact or ""
    manifest: Body = {
        **{field: cut(text, _LONGEST[field]) for field, text in _prose(product).items()},
        "organization_profile": "INTERNAL",
        "organization_targets": {name: _targets(each) for name, each in audiences.items() if each},
        "support_contact": contact if re.match(EMAIL, contact) else listing.support_contact,
        "resharing": {"enabled": False},
    }
    if listing.approver_contact:
        manifest["approver_contact"] = listing.approver_contact
    if _is_linkable(product):
        manifest["resources"] = {"documentation": product.documentation_url}
    return manifest | listing.manifest


def left_out(product: Product) -> Iterator[Skipped]:
    for field, text in _prose(product).items():
        if len(text) > (longest := _LONGEST[field]):
            yield Skipped(product.id, f"its listing's {field} is cut to {longest:,} characters")
    if not _is_linkable(product):
        why = "Snowflake refuses a link to an IP address; give `mail.base_url` a host name"
        yield Skipped(product.id, f"its listing has no documentation link: {why}")


def whole(database: str, body: Body, shared: Collection[str]) -> Body:
    """With those of the product's views that are in its share."""

    def entry(view: str) -> Body:
        return {"name": as_written(view), "schema": as_written(body["schema"]), "domain": "VIEW"}

    def within(objects: list[Body]) -> Body:
        return {"database": as_written(database), "objects": objects}

    views = [view for view in body["views"] if view in shared]
    featured = within([entry(view) for view in views[:_MOST_FEATURED]])
    manifest: Body = {**body["manifest"], "data_dictionary": {"featured": featured}}
    if body["pii"] is not None:
        with_pii = [
            {**entry(view), "pii_columns": [as_written(each) for each in body["pii"][view]]}
            for view in views
            if view in body["pii"]
        ]
        overrides = {"metadata_overrides": within(with_pii)} if with_pii else {}
        manifest["data_preview"] = {"has_pii": bool(with_pii), **overrides}
    return manifest


class _Dumper(yaml.SafeDumper):
    """Only a double-quoted scalar holds every character, and stays on one line."""


_Dumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, style='"')
)


def to_yaml(manifest: Body) -> str:
    text = yaml.dump(
        manifest, Dumper=_Dumper, default_flow_style=True, allow_unicode=True, width=2**30
    )
    return text.rstrip()


def says(text: str | None, manifest: Body) -> bool:
    """Whether a live manifest is this one, however Snowflake has laid it out."""
    try:
        return bool(yaml.safe_load(text or "") == manifest)
    except yaml.YAMLError:
        return False


def _prose(product: Product) -> dict[str, str]:
    title = product.name or product.id
    return {"title": title, "description": product_text(product) or title}


def _targets(audience: Audience) -> list[Body]:
    return [
        {"all_internal_accounts": True}
        if each.account == "*"
        else {"account": each.account, **({"roles": list(each.roles)} if each.roles else {})}
        for each in audience
    ]


def _is_linkable(product: Product) -> bool:
    try:
        ip_address(urlsplit(product.documentation_url).hostname or "")
    except ValueError:
        return True
    return False
