"""What the builder returns beside a snapshot. It is for the engine and the operator alone."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from provisa_dagster.names import mentions
from provisa_dagster.problems import Notice
from provisa_dagster.snapshot.types import Snapshot


class Cause(StrEnum):
    DRAFT = "draft"
    NO_PRODUCT = "in no data product"
    OTHER_DOMAIN = "outside the catalog's domains"
    OUT_OF_REACH = "in a domain that the role does not reach"
    NOT_GRANTED = "not granted to the role"
    TECHNICAL = "tagged technical"
    PARAMETER = "a parameter, not data"
    NAMES_WITHHELD = "names something withheld"
    NOTHING_PUBLISHED = "has nothing that is published"
    UNSHAREABLE = "cannot be shared"


@dataclass(frozen=True)
class Scoped:
    snapshot: Snapshot
    withheld: Mapping[str, Cause]
    """By mention, all that the model has and the snapshot lacks. What is in neither is gone."""
    warnings: tuple[Notice, ...] = ()

    def withheld_tables_by_cause(self) -> dict[str, int]:
        tables = mentions.tables_in(self.withheld)
        causes = Counter(self.withheld[mentions.table(name)].value for name in tables)
        return dict(sorted(causes.items(), key=lambda pair: (-pair[1], pair[0])))

    def why_empty(self) -> str | None:
        """A warning, when the snapshot has no table."""
        if self.snapshot.tables:
            return None
        causes = describe_withheld(self.withheld_tables_by_cause())
        return f"nothing is published: {causes or 'the model has no tables'}"


def describe_withheld(by_cause: Mapping[str, int]) -> str:
    if not (total := sum(by_cause.values())):
        return ""
    causes = ", ".join(f"{cause}: {count:,}" for cause, count in by_cause.items())
    return f"{total:,} table{'s' * (total != 1)} withheld ({causes})"
