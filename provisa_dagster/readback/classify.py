"""Pulls which columns the catalogs call sensitive. A verdict is only ever added to the model's."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from provisa_dagster.catalogs.abilities import Classifies
from provisa_dagster.catalogs.protocol import Bindings
from provisa_dagster.catalogs.readback import Readout, Unread
from provisa_dagster.health.attempts import Activity, record_attempt
from provisa_dagster.names import mentions
from provisa_dagster.orgs.effective import Effective
from provisa_dagster.orgs.target import Target
from provisa_dagster.problems import BadInput, Notice
from provisa_dagster.publish.snapshots import Snapshots
from provisa_dagster.readback.reading import Answers, NoAnswer, read_tables, why_no_reader
from provisa_dagster.readback.spelling import last_part
from provisa_dagster.store.ledger import ledger_of
from provisa_dagster.store.readback import classifications
from provisa_dagster.store.store import Store

SENSITIVE_NAMES = frozenset({"pii", "sensitive", "confidential", "restricted"})
"""Fixed: a mapping that could be configured would be a security control that nobody reviews."""


@dataclass(frozen=True, slots=True)
class Refreshed:
    catalog: str
    ok: bool
    read: int = 0
    """How many tables."""
    unmatched: int = 0
    """How many tables the catalog does not have."""
    sensitive: int = 0
    """How many columns of the tables that were read."""
    errors: list[Notice] = field(default_factory=list)
    """What could not be read keeps its verdicts."""


def is_sensitive(name: str) -> bool:
    return last_part(name).casefold() in SENSITIVE_NAMES


def classifies(target: Target) -> bool:
    return isinstance(target.provider, Classifies) and why_no_reader(target) is None


def refresh(
    effective: Effective, snapshots: Snapshots, store: Store, catalogs: Collection[str] = ()
) -> list[Refreshed]:
    """From the named catalogs, or from all that give classifications."""
    named = effective.select(catalogs)
    targets = list(filter(classifies, named))
    for target in named if catalogs else ():
        if not classifies(target):
            cause = why_no_reader(target) or "its provider's tags do not count as classifications"
            raise BadInput(f"the catalog '{target.id}' gives no classifications: {cause}")
    if not catalogs:
        classifications.keep_catalogs(store, effective.org, list(effective.settings.catalogs))
    with ThreadPoolExecutor(len(targets) or 1, "classify") as pool:
        return list(pool.map(partial(_refresh, effective, snapshots, store), targets))


def _refresh(effective: Effective, snapshots: Snapshots, store: Store, target: Target) -> Refreshed:
    snapshot = snapshots.of(effective.model, target).snapshot
    bound = ledger_of(store, target.destination, target.provider).bindings()
    try:
        answers = read_tables(effective, target, snapshot, list(snapshot.table_named), bound)
    except NoAnswer as error:
        record_attempt(store, effective, target.id, Activity.PULL, error=str(error))
        return Refreshed(target.id, False, errors=[Notice(target.id, str(error))])
    read = {name: _verdicts(each) for name, each in answers.items() if isinstance(each, Readout)}
    unread = [each for each in answers.values() if isinstance(each, Unread)]
    absent = [each.table for each in unread if each.absent]
    gone = [*absent, *_retired(store, effective.org, target.id, answers, bound)]
    classifications.replace_verdicts(store, effective.org, target.id, {t: {} for t in gone} | read)
    errors = [Notice(each.table, each.message) for each in unread if not each.absent]
    cause = None
    if errors:
        cause = f"{len(errors):,} of {len(answers):,} tables were not read: {errors[0].message}"
    record_attempt(store, effective, target.id, Activity.PULL, error=cause, unmatched=len(absent))
    sensitive = sum(map(len, read.values()))
    return Refreshed(target.id, not errors, len(read), len(absent), sensitive, errors)


def _verdicts(readout: Readout) -> dict[str, list[str]]:
    return {
        column: labels
        for column, said in readout.columns.items()
        if (labels := sorted(filter(is_sensitive, {*said.tags, *said.terms})))
    }


def _retired(store: Store, org: str, catalog: str, asked: Answers, bound: Bindings) -> set[str]:
    """A table that left the model keeps its verdicts for as long as the catalog keeps it."""
    judged = {v.table for v in classifications.read_verdicts(store, org) if v.catalog == catalog}
    published = mentions.tables_in(name for each in bound.values() for name in each.mentions)
    return judged - asked.keys() - published
