"""One case's own org in one catalog: publishing to it, and reading it back."""

import copy
import uuid
from dataclasses import replace

from provisa_dagster.catalogs.registry import provider_type
from tests.conformance.named import resolved
from tests.conformance.shop import MARKER, Shop, name_of
from tests.publishing import Publisher, succeeded
from tests.servers.view import Ability, Place


def needs(abilities=None, *, fake=False, http=False):
    """Generate a case only for catalogs with all these abilities.

    With `fake` it is only for fakes, and with `http` only for fakes that are HTTP servers.
    """

    def applies(harness, is_fake):
        return (
            (abilities is None or abilities in harness.abilities)
            and (is_fake or not (fake or http))
            and (harness.over_http or not http)
        )

    def mark(case):
        case.applies = applies
        return case

    return mark


def declaring(flag):
    """Generate a case only for providers that set this flag of `catalogs.abilities`."""

    def mark(case):
        case.declared = flag
        return case

    return mark


class Trial(Publisher):
    def __init__(self, folder, harness, settings, fake=None):
        org_id = f"conformance{uuid.uuid4().hex[:8]}"
        super().__init__(folder / org_id, Shop(), copy.deepcopy(settings), org_id)
        self.harness = harness
        self.fake = fake
        self.view = harness.view(Place(resolved(settings), org_id))
        self._neighbours = []

    def can(self, ability):
        return ability in self.harness.abilities

    def configure(self, **settings):
        """Change those of these catalog settings that the provider has."""
        catalog = self.settings["catalogs"][0]
        known = provider_type(catalog["provider"]).catalog_settings.model_fields
        catalog.update({key: value for key, value in settings.items() if key in known})

    def neighbour(self):
        """Another org, with the same model and a store of its own, in the same catalog."""
        other = Trial(self.model_file.parent, self.harness, self.settings, self.fake)
        self._neighbours.append(other)
        return other

    def try_publish(self, **options):
        self.view.prepare(self.model)
        return super().try_publish(**options)

    def clean_up(self):
        for other in self._neighbours:
            other.clean_up()
        try:
            while self.stores and not self.fake:
                succeeded(self.retire())
                self.stores.pop()
        finally:
            self.view.close()

    # What the catalog holds.

    def names(self):
        return sorted(table.name for table in self.view.tables())

    def table(self, name):
        found = [table for table in self.view.tables() if table.name == name]
        assert len(found) == 1, f"the catalog has {len(found)} tables named {name}"
        return found[0]

    def columns(self, table):
        return sorted(column.name for column in self.table(table).columns)

    def text(self):
        return self.view.text().lower()

    def holdings(self):
        """All that the view can read, in an order that compares, and without the catalog's ids."""
        readers = {
            Ability.LINEAGE: self.view.lineage,
            Ability.RELATIONSHIPS: self.view.relationships,
            Ability.TERMS: self.view.terms,
            Ability.PRODUCTS: self.view.products,
        }
        held = {
            ability.name: sorted(read()) for ability, read in readers.items() if self.can(ability)
        }
        tables = sorted(self.view.tables(), key=lambda table: table.name)
        return {"tables": [_in_order(table) for table in tables], **held}

    # What it should hold, by the model alone.

    def due(self, *, without=()):
        """The names of the tables that bear no marker and that this catalog can hold."""
        return sorted(
            name_of(table)
            for table in self.model["tables"]
            if MARKER not in name_of(table)
            and name_of(table) not in without
            and not ("view_sql" in table and self.can(Ability.STORED_ONLY))
        )


def _in_order(table):
    columns = [column._replace(tags=sorted(column.tags)) for column in table.columns]
    return replace(
        table,
        id=None,
        columns=sorted(columns, key=lambda column: column.name),
        signals=sorted(table.signals, key=lambda signal: signal.rule_id),
        tags=sorted(table.tags),
        owners=sorted(table.owners),
    )
