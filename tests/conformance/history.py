"""What can befall a catalog between two clean publishes, and what stewards are then owed."""

import sqlite3
from contextlib import closing
from itertools import count

from provisa_dagster.orgs.effective import OrgLoader
from provisa_dagster.publish.options import Options
from provisa_dagster.publish.run import Publication, silently
from provisa_dagster.store.schema import leases
from tests.conformance.edits import is_hidden, word
from tests.conformance.shop import name_of
from tests.servers.view import Ability

STEWARDS = "steward"
"""What their tags and owners start with."""
CONSENT = {"allow_mass_retire": True, "allow_widening": True}


class History:
    def __init__(self, catalog):
        self.catalog = catalog
        self.owed = set()
        """Each is a table, `tags` or `owners`, and what a steward added there."""
        self._backups = []
        # One connection, so that a seed always strikes the same request.
        catalog.configure(retries=0, connections=1)

    def events(self):
        can, over_http = self.catalog.can, self.catalog.harness.over_http
        return [
            *(self.publish, self.crash, self.crash, self.steward, self.steward),
            *(self.faulty_publish,) * (3 * over_http),
            # A catalog that cannot be asked what is ours cannot be rid of what we have forgotten.
            *(self.back_up, self.restore, self.lose_store) * can(Ability.MARKS),
        ]

    def shown(self):
        tables = self.catalog.model["tables"]
        return {name_of(table) for table in tables if not all(map(is_hidden, table["columns"]))}

    def forgive(self):
        """A steward's work may go with an asset that was due to be retired."""
        staying = self.shown()
        if self.catalog.can(Ability.SHARES_ROWS):  # a rule or a failed change retires these too
            staying &= set(self.catalog.names())
        self.owed = {work for work in self.owed if work[0] in staying}

    def publish(self, rng):
        self._publish()

    def faulty_publish(self, rng):
        fake, requests, first = self.catalog.fake, count(), rng.randrange(40)
        text = rng.choice(["", *(table["table"] for table in self.catalog.model["tables"])])
        fault, value = rng.choice(
            [
                *((name, True) for name in ("down", "unauthorized", "impostor")),
                *((name, text) for name in ("fail_reads", "fail_writes", "refuse_writes")),
                *(("after_write", how) for how in ("fail", "drop")),
                ("fail_one_in", rng.randint(2, 9)),
            ]
        )
        fake.faults.on_request = lambda: (
            next(requests) == first and setattr(fake.faults, fault, value)
        )
        self._publish()
        fake.heal()

    def crash(self, rng):
        """The catalog and the store are put back to what they held at one moment of a publish."""
        catalog, moments, stopped = self.catalog, count(), []
        fatal = rng.randrange(60 if catalog.harness.over_http else 12)

        def moment(*_):
            if next(moments) == fatal:
                stopped.extend([catalog.fake.save(), self._copy_of_the_store()])

        if catalog.harness.over_http:
            catalog.fake.faults.on_request = moment
            self._publish()
            catalog.fake.heal()
        else:
            self._publish(moment)
        if stopped:
            catalog.fake.restore(stopped[0])
            catalog.stores.append(stopped[1])

    def steward(self, rng):
        view, held = self.catalog.view, sorted(set(self.catalog.names()) & self.shown())
        if not held:
            return
        table, name = rng.choice(held), f"{STEWARDS}{word(rng)}"
        acts = [Ability.ADD_TAG, Ability.ADD_OWNER] * 2 + [Ability.DELETE_TABLE]
        if not self.catalog.can(act := rng.choice(acts)):
            return
        if act is Ability.DELETE_TABLE:
            view.delete_table(table)
            self.owed = {work for work in self.owed if work[0] != table}
        else:
            (view.add_tag if act is Ability.ADD_TAG else view.add_owner)(table, name)
            self.owed.add((table, "tags" if act is Ability.ADD_TAG else "owners", name))

    def back_up(self, rng):
        self._backups.append((self.catalog.fake.save(), set(self.owed)))

    def restore(self, rng):
        if self._backups:
            state, owed = rng.choice(self._backups)
            self.catalog.fake.restore(state)
            self.owed = set(owed)

    def lose_store(self, rng):
        self.catalog.lose_store()

    def _publish(self, progress=silently):
        self.catalog.view.prepare(self.catalog.model)
        with self.catalog.store() as store:
            publication = Publication(OrgLoader(self.catalog.org()), store, progress)
            targets = publication.effective.targets_or_refuse(None)
            (report,) = publication.publish(targets, Options(**CONSENT))
        assert not [error for error in report.errors if "unexpected" in error.message]

    def _copy_of_the_store(self):
        stores = self.catalog.stores
        path = stores[0].with_name(f"store-{len(stores)}.db")
        with closing(sqlite3.connect(stores[-1])) as live, closing(sqlite3.connect(path)) as copy:
            live.backup(copy)
            copy.execute(f"DELETE FROM {leases.name}")  # as when it has lapsed
            copy.commit()
        return path
