"""Finds out which kind of consumer is at the endpoint, and hands it each item."""

from collections.abc import Iterator, Sequence

from provisa_dagster.catalogs.openlineage.api import Events, Marquez
from provisa_dagster.catalogs.openlineage.mapping import LINEAGE, TABLE
from provisa_dagster.catalogs.openlineage.marquez import MarquezConsumer
from provisa_dagster.catalogs.openlineage.ownership import Owner
from provisa_dagster.catalogs.openlineage.results import Results
from provisa_dagster.catalogs.openlineage.write_only import WriteOnlyConsumer
from provisa_dagster.catalogs.protocol import Binding, Bindings, Health, Item, Outcome, Reach
from provisa_dagster.catalogs.readback import Readout, Unread
from provisa_dagster.catalogs.results import ASSERTION, Receipt, Result
from provisa_dagster.snapshot.types import Snapshot
from provisa_dagster.transport.failures import CatalogError
from provisa_dagster.transport.http import Http

_UNCONFIRMED = (
    "could not confirm the address: it answers 404 to GET /api/v1/namespaces, so it is taken for "
    "a write-only OpenLineage consumer; if it is meant to be Marquez, check `endpoint`"
)


class OpenLineageClient:
    def __init__(self, http: Http, owner: Owner, connections: int) -> None:
        self._events = Events(http)
        self._marquez = Marquez(http, owner.naming.namespace, connections)
        self._owner = owner
        self._is_marquez: bool | None = None

    def check(self) -> Health:
        try:
            answers = self._marquez.answers()
        except CatalogError as error:
            return Health.failed(error)
        if self._is_marquez and not answers:
            return Health(Reach.UNREACHABLE, "Marquez's API has stopped answering at its address")
        if self._is_marquez is None:
            self._is_marquez = answers
        return Health(warnings=() if answers else (_UNCONFIRMED,))

    def owned(self) -> list[Binding] | None:
        return self._consumer().owned()

    def write(self, items: Sequence[Item], bound: Bindings) -> Iterator[Outcome]:
        consumer = self._consumer()
        writers = {
            TABLE: consumer.write_dataset,
            LINEAGE: consumer.write_run,
            ASSERTION: consumer.write_assertion,
        }
        for item in items:
            yield writers[item.kind](item)

    def retire(self, bindings: Sequence[Binding], *, withheld: bool) -> Iterator[Outcome]:
        consumer = self._consumer()
        for binding in bindings:
            retire = consumer.retire_dataset if binding.kind == TABLE else consumer.retire_job
            yield retire(binding, withheld=withheld)

    def read_back(
        self, snapshot: Snapshot, tables: Sequence[str], bound: Bindings
    ) -> Iterator[Readout | Unread]:
        consumer = self._consumer()
        return (consumer.read_back(snapshot.table_named[name]) for name in tables)

    def push_results(
        self, snapshot: Snapshot, results: Sequence[Result], bound: Bindings
    ) -> Iterator[Receipt]:
        sender, consumer = Results(self._events, self._owner, snapshot), self._consumer()
        if isinstance(consumer, MarquezConsumer):
            return sender.to_marquez(results, self._marquez, consumer)
        return sender.to_write_only(results, bound)

    def _consumer(self) -> MarquezConsumer | WriteOnlyConsumer:
        if self._is_marquez is None:
            self._is_marquez = self._marquez.answers()
        if self._is_marquez:
            return MarquezConsumer(self._events, self._marquez, self._owner)
        return WriteOnlyConsumer(self._events, self._owner)
