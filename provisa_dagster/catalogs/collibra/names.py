"""What things are called in Collibra, and the keys of their items."""

import re
from hashlib import sha256
from urllib.parse import quote, unquote

from provisa_dagster.snapshot.types import Table

SOURCES = "Provisa Sources"
SCHEMAS = "Provisa Schemas"
GLOSSARY = "Provisa Glossary"
TAG_PREFIX = "provisa_"

LONGEST_ASSET_NAME = 2000
_LONGEST_LABEL = 235  # of a domain or a tag: 255, less what we put around it
_TABLES, _PRODUCTS = " tables", " data products"
_UNSAFE = re.compile(r"[%>\x00-\x1f\x7f]|^\s|\s$")


def path(*parts: str) -> str:
    """Joined with `>` as Collibra's own connectors do. Two paths never share a name."""
    spelt = (_UNSAFE.sub(lambda found: quote(found[0], safe=""), part) for part in parts)
    return _fitted(">".join(spelt), LONGEST_ASSET_NAME - len("(column)"))


def table(of: Table) -> str:
    return path(of.source, of.schema, of.table)


def column(of: Table, name: str) -> str:
    return f"{path(of.source, of.schema, of.table, name)}(column)"


def table_domain(domain_id: str) -> str:
    return _fitted(path(domain_id), _LONGEST_LABEL) + _TABLES


def product_domain(domain_id: str) -> str:
    return _fitted(path(domain_id), _LONGEST_LABEL) + _PRODUCTS


def business_domain(domain_name: str) -> str | None:
    for suffix in (_TABLES, _PRODUCTS):
        if domain_name.endswith(suffix):
            return unquote(domain_name.removesuffix(suffix))
    return None


def tag(label: str) -> str:
    """Collibra does not say which characters a tag may hold, so these are the plainest."""
    plain = re.sub(r"[^a-z0-9_]", "_", label.lower())
    if not label.isascii():
        plain += f"_{_digest(label)}"
    return f"{TAG_PREFIX}tag_{_fitted(plain, _LONGEST_LABEL)}"


def signal_tag(signal: str) -> str:
    return f"{TAG_PREFIX}{signal}"


def key(kind: str, name: str) -> str:
    return f"{kind}:{name}"


def split_key(item_key: str) -> tuple[str, str]:
    kind, _, name = item_key.partition(":")
    return kind, name


def column_in(item_key: str) -> str | None:
    """The column that an item is about, if any."""
    parts = split_key(item_key)[1].split(">")
    return unquote(parts[3].removesuffix("(column)")) if parts[3:] else None


def _fitted(name: str, longest: int) -> str:
    return name if len(name) <= longest else f"{name[: longest - 13]}_{_digest(name)}"


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:12]
