"""The kinds of item in the Unified Catalog, and the ids that mark products and terms as ours."""

from dataclasses import dataclass
from hashlib import sha256
from uuid import UUID

DATA_ASSET = "data_asset"
PRODUCT = "product"
TERM = "catalog_term"
LOCKS = ("unified glossary",)
"""One term at a time, since a relation changes the terms at both its ends."""

_MARK_BYTES = 6  # what comes before a UUID's version


@dataclass(frozen=True, slots=True)
class Ids:
    """The caller chooses these ids and nobody can edit one, so each starts with the org's mark."""

    org: str
    namespace: str

    def of(self, kind: str, name: str) -> str:
        rest = sha256(f"{kind}:{name}".encode()).digest()[: 16 - _MARK_BYTES]
        return str(UUID(bytes=self._mark + rest, version=5))

    def is_ours(self, catalog_id: str) -> bool:
        return catalog_id.replace("-", "").lower().startswith(self._mark.hex())

    @property
    def _mark(self) -> bytes:
        return sha256(f"provisa:{self.org}/{self.namespace}".encode()).digest()[:_MARK_BYTES]
