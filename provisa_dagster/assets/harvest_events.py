"""What the steps of a connection's job look like in Dagster.

No minimum, maximum or mean is among them: Dagster's log is open to all who reach its UI, and one
column cannot be purged from it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import dagster as dg

from provisa_dagster.assets.tables import table_of
from provisa_dagster.harvest.checks.job import Checked
from provisa_dagster.harvest.extracting import Taken
from provisa_dagster.store.checks.profiles import Profile
from provisa_dagster.store.checks.results import CheckResult

_WORST_FIRST = ("fail", "error", "warn", "pass")
_MOST_PLOTS = 300


def materialization(key: dg.AssetKey, taken: Taken) -> dg.MaterializeResult[None]:
    return dg.MaterializeResult(
        asset_key=key, metadata={"snapshot": taken.head.number, **taken.head.counts}
    )


def family_result(key: dg.AssetKey, checked: Checked) -> dg.AssetCheckResult:
    ordered = sorted(checked.results, key=lambda each: _WORST_FIRST.index(each.status))
    tally = Counter[str](each.status for each in ordered)
    rows = [(each.status, each.table, each.name, each.message) for each in ordered]
    tables = {"results": table_of(("status", "table", "check", "finding"), rows)}
    if untested := [(k.table, ", ".join(k.columns), k.untested or "") for k in checked.untested]:
        tables["not tested"] = table_of(("table", "key", "reason"), untested)
    return dg.AssetCheckResult(
        asset_key=key,
        check_name=checked.family,
        passed=tally["pass"] == len(ordered),
        severity=_severity(ordered),
        description=f"{tally['pass']:,} of {len(ordered):,} passed." if ordered else "None is set.",
        metadata={**{s: tally[s] for s in _WORST_FIRST}, **tables, **_plotted(checked.profiles)},
    )


def named_result(key: dg.AssetKey, name: str, result: CheckResult) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        asset_key=key,
        check_name=name,
        passed=result.status == "pass",
        severity=_severity([result]),
        description=result.message or None,
        metadata={} if result.failures is None else {"failures": result.failures},
    )


def profile_event(key: dg.AssetKey, profile: Profile) -> dg.AssetMaterialization:
    """A table's profile is an asset with no definition, so tables cost nothing to load."""
    figures = {"rows": profile.rows, **dict(_column_figures(profile))}
    return dg.AssetMaterialization(["profile", *key.path[1:], profile.table], metadata=figures)


def _plotted(profiles: Sequence[Profile]) -> dict[str, float]:
    """Dagster plots the numbers of a check, and not those of an asset with no definition."""
    rows = ((f"{each.table}: rows", each.rows) for each in profiles)
    columns = ((f"{p.table}.{name}", n) for p in profiles for name, n in _column_figures(p))
    return dict(islice(chain(rows, columns), _MOST_PLOTS))


def _column_figures(profile: Profile) -> Iterator[tuple[str, float]]:
    for name, counts in profile.columns.items():
        yield f"{name}: null %", round(profile.null_percent(name), 3)
        if counts.distinct is not None:
            yield f"{name}: distinct", counts.distinct


def _severity(results: Sequence[CheckResult]) -> dg.AssetCheckSeverity:
    is_grave = any(each.status in ("fail", "error") for each in results)
    return dg.AssetCheckSeverity.ERROR if is_grave else dg.AssetCheckSeverity.WARN
