"""One org's part of a Snowflake database: the names of what we make there, and our mark. Pure."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass

from provisa_dagster.catalogs.snowflake_horizon.quoting import parts_of, quoted

_LONGEST_STEM = 200


@dataclass(frozen=True, slots=True)
class Home:
    database: str
    org: str
    namespace: str
    adopt: bool = False

    def stem(self, product_id: str) -> str:
        """The name of a product's schema, which those of its share and listing start with."""
        written = f"{self.namespace}_{product_id}".replace("-", "_")
        legal = re.sub(r"[^A-Za-z0-9_]", "_", written)[:_LONGEST_STEM]
        if legal != written:
            legal += "_" + hashlib.sha256(written.encode()).hexdigest()[:8]
        return legal.upper()

    def name(self, *parts: str) -> str:
        return quoted(self.database, *parts)

    def mark(self, **facts: str) -> dict[str, str]:
        return {"org": self.org, "namespace": self.namespace, **facts}

    def owns(self, mark: Mapping[str, str]) -> bool:
        return self.mark().items() <= mark.items()

    def may_write(self, mark: Mapping[str, str], **facts: str) -> bool:
        """What another org has marked is never adopted."""
        return self.mark(**facts).items() <= mark.items() if mark else self.adopt


def share_of(stem: str) -> str:
    return f"{stem}_SHARE"


def listing_of(stem: str) -> str:
    return f"{stem}_LISTING"


def key_of(kind: str, *parts: str) -> str:
    """A key spells out its object's name, so that a binding with no body can be retired."""
    return f"{kind}:{quoted(*parts)}"


def named_by(key: str) -> list[str]:
    return parts_of(key.partition(":")[2])
