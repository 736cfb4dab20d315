"""Sends each result as one run of its check's job, which reads the dataset."""

from collections.abc import Iterator, Sequence
from functools import cache

from provisa_dagster.catalogs.openlineage import mapping
from provisa_dagster.catalogs.openlineage.api import Events, Marquez
from provisa_dagster.catalogs.openlineage.live import Live
from provisa_dagster.catalogs.openlineage.marquez import MarquezConsumer
from provisa_dagster.catalogs.openlineage.names import spell
from provisa_dagster.catalogs.openlineage.ownership import Owner
from provisa_dagster.catalogs.protocol import Bindings, Body
from provisa_dagster.catalogs.results import NoMatch, Receipt, Result, one_by_one
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Snapshot, Table
from provisa_dagster.standards import openlineage
from provisa_dagster.standards import openlineage_checks as checks
from provisa_dagster.standards.facts import stated
from provisa_dagster.standards.openlineage_facets import MARK, facets
from provisa_dagster.transport.failures import Refused


class Results:
    def __init__(self, events: Events, owner: Owner, snapshot: Snapshot) -> None:
        self._events = events
        self._owner = owner
        self._snapshot = snapshot

    def to_write_only(self, results: Sequence[Result], bound: Bindings) -> Iterator[Receipt]:
        """Only the bindings say what it holds, and only the run's id marks a repeat."""

        def deliver(result: Result) -> None:
            table, column = result.assertion.table, result.assertion.column
            binding = bound.get(mapping.table_key(table))
            named = mentions.table_with_columns(table, filter(None, [column]))
            if binding is None or binding.body is None or not named <= binding.mentions:
                raise NoMatch("its table or column has not been published there")
            snapshot = self._snapshot
            dataset = openlineage.dataset(snapshot, snapshot.table_named[table], self._owner.naming)
            del dataset["facets"]["lifecycleStateChange"]  # a check only reads
            self._send(result, dataset)

        return one_by_one(results, deliver)

    def to_marquez(
        self, results: Sequence[Result], api: Marquez, consumer: MarquezConsumer
    ) -> Iterator[Receipt]:
        read = cache(consumer.read_table)
        summed_up: set[str] = set()

        def deliver(result: Result) -> None:
            table = self._snapshot.table_named[result.assertion.table]
            live = self._matching(read(table.name), result)
            job = checks.job(self._owner.org, result.assertion, self._owner.naming)
            if (held := api.job(job["name"])) and not self._owner.may_write(held):
                raise Refused(f"the job {job['name']} does not carry our mark")
            if table.name not in summed_up:
                self._sum_up(table, live, [x for x in results if x.assertion.table == table.name])
                summed_up.add(table.name)
            # The runs of a hidden job are still there, and one has to be sent to bring it back.
            if not (held and _has_ended(api.run(checks.run_id(job, result.epoch_millis)))):
                self._send(result, live.as_input())

        return one_by_one(results, deliver)

    def _matching(self, live: Live | None, result: Result) -> Live:
        if live is None:  # naming it in a run would create it, or bring it back
            raise NoMatch(f"Marquez has no dataset {result.assertion.table}")
        if not self._owner.owns_dataset(live):
            raise NoMatch(f"the dataset {result.assertion.table} is not one that we published")
        if not _has_column(live, result):
            raise NoMatch(f"the dataset has no column {result.assertion.column}")
        return live

    def _sum_up(self, table: Table, live: Live, results: Sequence[Result]) -> None:
        """Marquez shows only the newest facet, where one check's pass would hide another's failure.

        So the dataset is first given every check's latest verdict. That event is dated now, and
        so outranks the runs, which are dated as they ran.
        """
        held = {each["name"] for each in live.our_columns}
        if not (live.last_marked and held <= {column.name for column in table.columns}):
            return  # repeating its facets could name a column that a publish is about to remove
        theirs = [entry for entry in live.verdicts if not checks.our_params(entry)]
        ours = [entry for entry in live.verdicts if checks.our_params(entry)]
        ours += [self._verdict(result) for result in results if _has_column(live, result)]
        latest = {x["params"]["id"]: x for x in sorted(ours, key=lambda x: x["params"]["at"])}
        entries = theirs + [latest[key] for key in sorted(latest)]
        if entries != live.verdicts:
            dataset = live.as_input()
            summary = facets(**{checks.VERDICTS: {"assertions": entries}})
            self._events.send_dataset(
                dataset | {"facets": live.facets | dataset["facets"] | summary}
            )

    def _send(self, result: Result, dataset: Body) -> None:
        job = checks.job(self._owner.org, result.assertion, self._owner.naming)
        facts = stated(
            status=result.status,
            dimension=result.assertion.dimension,
            metric=result.metric_value,
            link=result.link,
        )
        run = {
            "runId": checks.run_id(job, result.epoch_millis),
            "facets": {MARK: job["facets"][MARK]} | facets(provisa_result=facts),
        }
        verdicts = facets(**{checks.VERDICTS: {"assertions": [self._verdict(result)]}})
        started = {"run": run, "job": job, "inputs": [dataset], "outputs": []}
        self._events.send_step(started, "START", result.at)
        ended = started | {"inputs": [dataset | {"inputFacets": verdicts}]}
        self._events.send_step(ended, "FAIL" if result.status == "fail" else "COMPLETE", result.at)

    def _verdict(self, result: Result) -> Body:
        naming = self._owner.naming
        return checks.verdict(result.assertion, result.status, result.epoch_millis, naming)


def _has_column(live: Live, result: Result) -> bool:
    column = result.assertion.column
    return column is None or any(each["name"] == spell(column) for each in live.dataset["fields"])


def _has_ended(run: Body | None) -> bool:
    """The job's version is made last, so it is missing if the event was cut short."""
    return bool(run and run["state"] in ("COMPLETED", "FAILED") and run.get("jobVersion"))
