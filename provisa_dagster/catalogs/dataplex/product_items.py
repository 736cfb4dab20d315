"""Data products and their assets. Pure."""

from collections.abc import Iterator, Mapping

from provisa_dagster.catalogs.dataplex import names, text
from provisa_dagster.catalogs.dataplex.marks import PREFIX, Marks
from provisa_dagster.catalogs.google.labels import simplified
from provisa_dagster.catalogs.protocol import Body, Item, Skipped
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Product, Snapshot, Table


def product_items(
    product: Product, snapshot: Snapshot, stored: Mapping[str, Body], marks: Marks
) -> Iterator[Item | Skipped]:
    """`stored` has the BigQuery object of each table that has one."""
    key = names.key(names.PRODUCT, product.id)
    members = [snapshot.table_named[name] for name in sorted(product.members) if name in stored]
    listed = list(_assets(product, members, stored, marks))
    assets = [each for each in listed if isinstance(each, Item)]
    owners = sorted({person.email.lower() for person in product.owners if person.email})
    if not owners:
        keeps = (key, *(asset.key for asset in assets))
        yield Skipped(product.id, _no_owner(product), mendable=True, keeps=keeps)
        return
    description, cut = _description(product)
    name = text.fitted(product.name.strip(), text.LONGEST_NAME)
    if cut := ["name"] * (name != product.name.strip()) + cut:
        yield Skipped(product.id, f"too long for Dataplex, and so cut short: {', '.join(cut)}")
    stated = {"version": product.version, "status": product.status}
    labels = {f"{PREFIX}{label}": simplified(value) for label, value in stated.items() if value}
    body = {
        "fields": {
            "displayName": name or product.id,
            "description": description,
            "labels": labels | marks.labels(product.id),
        },
        "owners": owners,
        "assetIds": [names.last(marks.names.path(asset.key)) for asset in assets],
    }
    yield Item(key, names.PRODUCT, body, product.id, frozenset({mentions.product(product.id)}))
    yield from listed


def _no_owner(product: Product) -> str:
    remedy = (
        f"add to `members` a holder of the role {product.owner_role} who has an `email`"
        if product.owner_role
        else "give it an `owner_role`, held by one of `members` who has an `email`"
    )
    return f"not sent, since Dataplex needs an owner's address; {remedy}"


def _description(product: Product) -> tuple[str, list[str]]:
    stated = {
        "limitations": product.limitations,
        "usage": product.usage,
        "service level": product.sla,
        "support": product.support,
        "contact": product.support_contact,
        "version": product.version,
        "status": product.status,
    }
    parts = {"purpose": product.purpose.strip()} if product.purpose.strip() else {}
    parts |= {name: f"{name.capitalize()}: {said.strip()}" for name, said in stated.items() if said}
    return text.description(parts, f"Documentation: {product.documentation_url}")


def _assets(
    product: Product, members: list[Table], stored: Mapping[str, Body], marks: Marks
) -> Iterator[Item | Skipped]:
    product_key = names.key(names.PRODUCT, product.id)
    taken: dict[tuple[str, ...], str] = {}
    for table in members:
        place = tuple(stored[table.name].values())
        if place in taken:
            yield Skipped(table.name, f"left out: it is the same BigQuery object as {taken[place]}")
            continue
        if len(taken) == names.MOST_ASSETS:
            why = f"a Dataplex product holds at most {names.MOST_ASSETS} assets"
            yield Skipped(table.name, f"left out of {product.id}: {why}")
            continue
        taken[place] = table.name
        labels = marks.labels(table.name)
        if table.freshness_seconds is not None:
            labels[f"{PREFIX}freshness-seconds"] = str(table.freshness_seconds)
        yield Item(
            names.asset_key(marks.names.path(product_key), table.name),
            names.ASSET,
            {"object": stored[table.name], "fields": {"labels": labels}},
            table.name,
            frozenset({mentions.table(table.name), mentions.product(product.id)}),
            needs=(product_key,),
            locks=(product_key,),
        )
