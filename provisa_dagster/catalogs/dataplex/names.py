"""Keys, ids and paths. A path starts below `projects/{project}/locations/{location}/`."""

import hashlib
import re
from dataclasses import dataclass

PRODUCT, ASSET, GLOSSARY, CATEGORY, TERM, LINK = (
    "product",
    "asset",
    "glossary",
    "category",
    "term",
    "link",
)
PRODUCTS = "dataProducts"
MOST_ASSETS = 50

_PLAIN_NAMESPACE = re.compile(r"[a-z0-9-]{0,54}[a-z0-9]")


def key(kind: str, name: str) -> str:
    return f"{kind}:{name}"


def name_in(item_key: str) -> str:
    return item_key.partition(":")[2]


def asset_key(product_path: str, table: str) -> str:
    return key(ASSET, f"{last(product_path)}/{table}")


def last(path: str) -> str:
    return path.rpartition("/")[2]


def collection_of(path: str) -> str:
    return path.rpartition("/")[0]


def assets_of(product_path: str) -> str:
    return f"{product_path}/dataAssets"


def table_path(project: str, dataset: str, table: str) -> str:
    return f"bigquery.googleapis.com/projects/{project}/datasets/{dataset}/tables/{table}"


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def _id(*parts: str) -> str:
    """An id starts with a letter and has at most 63 letters, digits and hyphens."""
    slug = re.sub(r"[^a-z0-9]+", "-", "-".join(parts).lower()).lstrip("0123456789-")
    return f"{slug[:50].rstrip('-') or 'x'}-{_digest(*parts)[:12]}"


@dataclass(frozen=True)
class Names:
    org: str
    namespace: str

    @property
    def glossary(self) -> str:
        plain = _PLAIN_NAMESPACE.fullmatch(self.namespace)
        glossary_id = f"provisa-{self.namespace}" if plain else _id("provisa", self.namespace)
        return f"glossaries/{glossary_id}"

    @property
    def link_prefix(self) -> str:
        """A link has no labels and no author, so this is its only mark."""
        return f"provisa-{_digest(self.org, self.namespace)[:12]}-"

    def link_id(self, *parts: str) -> str:
        return f"{self.link_prefix}{_digest(*parts)[:32]}"

    def path(self, item_key: str) -> str:
        """Where we create the item with this key. A link has no place of its own."""
        kind, _, name = item_key.partition(":")
        if kind == PRODUCT:
            return f"{PRODUCTS}/{_id(self.namespace, name)}"
        if kind == ASSET:
            product_id, _, table = name.partition("/")
            return f"{assets_of(f'{PRODUCTS}/{product_id}')}/{_id(table)}"
        if kind == CATEGORY:
            return f"{self.glossary}/categories/{name}"
        return f"{self.glossary}/terms/{_id(name)}" if kind == TERM else self.glossary
