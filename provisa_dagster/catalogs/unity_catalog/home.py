"""One org's part of a catalog: the names of what we make there, and our mark. Pure."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from provisa_dagster.catalogs.unity_catalog.sql import MARK, Securable
from provisa_dagster.snapshot.types import Address

_LONGEST_SLUG = 120
_LEGAL_NAME = re.compile(r"[^ ./\x00-\x1f\x7f]{1,255}")

Mark = Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Home:
    catalog: str
    org: str
    namespace: str
    adopt: bool = False

    def schema_for(self, product_id: str) -> str:
        """The name of a product's schema, and of its share."""
        return f"{slug(self.namespace)}_{slug(product_id)}"

    def schema(self, name: str) -> Securable:
        return Securable("SCHEMA", (self.catalog, name))

    def view(self, schema: str, name: str) -> Securable:
        return Securable("VIEW", (self.catalog, schema, name))

    def table(self, schema: str, name: str) -> Securable:
        return Securable("TABLE", (self.catalog, schema, name))

    def stored_at(self, address: Address) -> tuple[str, ...]:
        """Unity Catalog stores every name in lower case."""
        parts = (address.database or self.catalog, address.schema, address.name)
        return tuple(part.lower() for part in parts)

    def mark(self, **facts: str) -> Mark:
        """It names the catalog, since shares belong to the whole metastore."""
        return {"catalog": self.catalog, "org": self.org, "namespace": self.namespace, **facts}

    def written_mark(self, **facts: str) -> str:
        return json.dumps(self.mark(**facts), ensure_ascii=False)

    def owns(self, mark: Mark, **facts: str) -> bool:
        return self.mark(**facts).items() <= mark.items()


def mark_in(properties: Mapping[str, str] | None) -> Mark:
    try:
        mark = json.loads((properties or {}).get(MARK, ""))
    except ValueError:
        return {}
    return mark if isinstance(mark, dict) else {}


def is_anothers(properties: Mapping[str, str] | None, home: Home) -> bool:
    """A landed table with no mark is nobody's, since landing it again can erase ours."""
    mark = mark_in(properties)
    return bool(mark) and not home.owns(mark)


def share_of(schema: str) -> Securable:
    return Securable("SHARE", (schema,))


def slug(name: str) -> str:
    """Of `a-z`, `0-9` and `_`, as a name in a share must be. Lost letters leave a digest."""
    plain = re.sub(r"[^a-z0-9_]+", "_", name.lower())
    whole = name.isascii() and plain.strip("_") and len(plain) <= _LONGEST_SLUG
    return plain if whole else with_digest(plain[:_LONGEST_SLUG].strip("_"), name)


def with_digest(name: str, of: str) -> str:
    return f"{name}_{hashlib.sha256(of.encode()).hexdigest()[:8]}"


def why_illegal(parts: tuple[str, ...]) -> str | None:
    for part in parts:
        if not _LEGAL_NAME.fullmatch(part):
            return (
                f"Unity Catalog cannot have an object named {part!r}, since a name has at most "
                "255 characters and no space, dot, slash or control character; rename the table"
            )
    return None


def key_of(kind: str, *names: str) -> str:
    """A key spells out its object's name, so that a binding with no body can be retired."""
    return f"{kind}:{'.'.join(names)}"


def named_by(key: str) -> list[str]:
    return key.partition(":")[2].split(".")
