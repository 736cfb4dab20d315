"""Small snapshots made by hand."""

from provisa_dagster.names import uris
from provisa_dagster.snapshot.types import Column, Product, Snapshot, Table

AWKWARD = [
    "yes", "No", "y", "null", "~", "1.10", "0o17", "1e3", "1_000", "12:30:45", "2024-01-31", ".inf",
    "<<", "=", "a: b", "a #b", "- x", "*star", "&amp", "!tag", "%41", "@at", "`tick`", "'", '"',
    "{a}", "[a]", " padded ", "two\nlines", "end\n\n", "tab\there", "cr\r\nlf", "nel\x85",
    "ls\u2028", "nul\x00", "\ufeffbom", "Größe", "注文", "🛒", "a/b", "a\\b", "..", ".", "../../up",
    "CON", "aux.txt", "dot.", "q?*<>|", "Twin", "twin", "caf\u00e9", "cafe\u0301",
    "x" * 300, "長" * 300,
]  # fmt: skip


def column(name="id", data_type="bigint", **fields):
    return Column(name, f"provisa://shop/column/{uris.segment(name)}", data_type, **fields)


def table(name="orders", columns=None, product="sales", **fields):
    uri = uris.table("shop", "retail", name)
    columns = tuple(columns or [column()])
    return Table(
        f"db.public.{name}", uri, "db", "public", name, "retail", columns, product=product, **fields
    )


def snapshot(*tables, product=None, **fields):
    """Each product that the tables name is made, with the fields in `product`."""
    members = {}
    for each in tables:
        members.setdefault(each.product, []).append(each.name)
    page = "https://shop.example.com/data-products?product=p"
    products = tuple(
        Product(
            name, uris.product("shop", "retail", name), name, "retail", tuple(names), page,
            **(product or {}),
        )
        for name, names in members.items()
    )  # fmt: skip
    return Snapshot("shop", "reader", products=products, tables=tables, **fields)
