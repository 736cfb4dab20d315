"""Publishing to a consumer that only takes events. Nothing can be checked, so all is sent."""

from provisa_dagster.catalogs.openlineage.api import Events
from provisa_dagster.catalogs.openlineage.ownership import Owner
from provisa_dagster.catalogs.protocol import Binding, Item, Outcome
from provisa_dagster.catalogs.readback import Unread
from provisa_dagster.snapshot.types import Table
from provisa_dagster.standards import openlineage

_MAY_REMAIN = "OpenLineage cannot take back an event, so the consumer may keep what it was sent"


class WriteOnlyConsumer:
    def __init__(self, events: Events, owner: Owner) -> None:
        self._events = events
        self._owner = owner

    def owned(self) -> None:
        return None

    def write_dataset(self, item: Item) -> Outcome:
        self._events.send_dataset(item.body)
        return Outcome(item.key)

    def write_run(self, item: Item) -> Outcome:
        self._events.send_run(item.body)
        return Outcome(item.key)

    def write_assertion(self, item: Item) -> Outcome:
        return Outcome(item.key)  # its job is made by its first result

    def read_back(self, table: Table) -> Unread:
        return Unread(table.name, "this consumer only takes events; only Marquez can be read")

    def retire_dataset(self, binding: Binding, *, withheld: bool) -> Outcome:
        last_words = (not withheld and binding.body) or self._owner.emptied(binding.asset)
        self._events.send_dataset(openlineage.dropped(last_words))
        return Outcome(binding.key, message=_MAY_REMAIN if withheld else "")

    def retire_job(self, binding: Binding, *, withheld: bool) -> Outcome:
        # The standard has no way to remove a job.
        return Outcome(binding.key, message=_MAY_REMAIN if withheld else "")
