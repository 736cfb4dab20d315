"""Takes results in. They are stored whether or not any catalog can be reached."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from provisa_dagster.orgs.effective import Effective
from provisa_dagster.problems import Notice
from provisa_dagster.quality.reported import ReportedResult
from provisa_dagster.snapshot.locating import locate
from provisa_dagster.snapshot.metric_kinds import is_data_value
from provisa_dagster.store.quality.results import EPOCH, StoredResult, add_results, prune_results
from provisa_dagster.store.store import Store

_KEEP = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class Intake:
    stored: int
    repeated: int
    """Those with the check and time of one that was stored before."""
    unmatched: tuple[Notice, ...]
    """Tables and columns that the model lacks. Their results are stored, and wait for them."""


def store_results(store: Store, effective: Effective, reported: Iterable[ReportedResult]) -> Intake:
    rows, unmatched = [], []
    for each in reported:
        place = locate(effective.model, each.table, each.column)
        if isinstance(place, str):
            unmatched.append(Notice(".".join(filter(None, (each.table, each.column))), place))
            place = each.table, each.column
        rows.append(_stored(each, *place))
    new = add_results(store, effective.org, rows)
    pushing = [name for name, each in effective.settings.targets.items() if each.pushes_quality]
    prune_results(store, effective.org, pushing, _KEEP.total_seconds())
    return Intake(new, len(rows) - new, tuple(dict.fromkeys(unmatched)))


def _stored(result: ReportedResult, table: str, column: str | None) -> StoredResult:
    is_value = is_data_value(result.kind, result.name, result.check_id)
    return StoredResult(
        check_id=result.check_id,
        table=table,
        column=column,
        name=result.name,
        kind=result.kind,
        dimension=result.dimension,
        status=result.status,
        at_ms=(result.at - EPOCH) // timedelta(milliseconds=1),
        metric_value=None if is_value else result.metric_value,
        link=result.link,
    )
