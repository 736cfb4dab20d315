"""A report for people: a line per target on stdout, and each reason on stderr."""

from provisa_dagster.cli.output import Exit, complain, plural, say, say_json, warn
from provisa_dagster.publish.report import Report, TargetReport
from provisa_dagster.snapshot.withheld import describe_withheld


def present(report: Report, addresses: dict[str, str], *, as_json: bool = False) -> Exit:
    for target in report.targets:
        if not as_json:
            say(_summary(target, addresses.get(target.catalog, target.provider)))
        warn(target.warnings, f"{target.catalog}: ")
        for error in target.errors:
            asset = "" if error.asset == target.catalog else f"{error.asset}: "
            complain(f"error: {target.catalog}: {asset}{error.message}")
    if as_json:
        say_json(report.document())
    return Exit.DONE if report.ok else Exit.PARTIAL


def _summary(target: TargetReport, address: str) -> str:
    verdict = "ok" if target.ok else "PARTIAL" if target.published or target.retired else "FAILED"
    kinds = ", ".join(f"{kind}: {count:,}" for kind, count in sorted(target.published.items()))
    facts = [f"{target.changed:,} new or changed", f"{target.retired:,} retired"]
    if target.errors:
        facts.append(plural(len(target.errors), "error"))
    lines = [
        f"{verdict}: {target.catalog} ({target.provider}) at {address}",
        f"  published {plural(target.published.total(), 'asset')}{f' ({kinds})' * bool(kinds)}: "
        + ", ".join(facts),
    ]
    if withheld := describe_withheld(target.withheld_tables):
        lines.append(f"  {withheld}")
    return "\n".join(lines)
