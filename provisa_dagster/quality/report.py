"""What one push to one catalog did."""

from dataclasses import asdict, dataclass
from typing import Any

from provisa_dagster.problems import Notice
from provisa_dagster.publish.report import AssetError


@dataclass(frozen=True, slots=True)
class PushReport:
    catalog: str
    provider: str
    delivered: int
    withheld: int
    waiting: int
    """Results that are still owed, because the catalog was out of reach or refused them."""
    unmatched: tuple[Notice, ...]
    """Each table or column that has results and no match."""
    warnings: tuple[Notice, ...]
    errors: tuple[AssetError, ...]

    @property
    def ok(self) -> bool:
        return not self.errors

    def document(self) -> dict[str, Any]:
        return {"ok": self.ok, **asdict(self)}
