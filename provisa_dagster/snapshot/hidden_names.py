"""Whether a short text about a table, such as a check's name, spells something it should not."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property
from itertools import filterfalse

from provisa_dagster.model.types import Model
from provisa_dagster.snapshot.prose import names_in
from provisa_dagster.snapshot.types import Snapshot, Table
from provisa_dagster.snapshot.words import is_ordinary_word, readings, runs, spellings


class HiddenNames:
    def __init__(self, model: Model, snapshot: Snapshot) -> None:
        self._model = model
        self._snapshot = snapshot
        self._spellings = cache(spellings)

    def withheld_in(self, text: str, table: Table) -> bool:
        own = self._spelt(names_in(self._model.tables[table.name].columns))
        own -= self._spelt((*names_in(table.columns), table.table, table.business_name))
        return self._spells(text, lambda run: run in own or run in self._withheld)

    def unclear_in(self, text: str, table: Table) -> bool:
        """Whether it names a column that the role is served, but not in clear."""
        unclear = self._spelt(names_in(each for each in table.columns if each.unshareable))
        return bool(unclear) and self._spells(text, unclear.__contains__)

    def _spells(self, text: str, is_wanted: Callable[[str], bool]) -> bool:
        """The withheld table `customer` is not named by the published column `customer_id`."""
        for words in readings(text):
            found = list(runs(words))
            public = [(start, end) for start, end, run in found if run in self._public]
            for start, end, run in found:
                if is_wanted(run) and not any(
                    first <= start and end <= last and last - first > end - start
                    for first, last in public
                ):
                    return True
        return False

    @cached_property
    def _public(self) -> set[str]:
        snapshot = self._snapshot
        names = {*snapshot.source_named, *snapshot.domain_named, snapshot.org}
        for table in snapshot.tables:
            names.update((table.schema, table.table, table.business_name), names_in(table.columns))
        return self._spelt(names)

    @cached_property
    def _withheld(self) -> set[str]:
        """Any table, and any other table's column unless it is one ordinary word."""
        tables = self._model.tables.values()
        titles = self._spelt(name for each in tables for name in (each.table, each.business_name))
        columns = {column.name for table in tables for column in table.columns}
        return (titles | self._spelt(filterfalse(is_ordinary_word, columns))) - self._public

    def _spelt(self, names: Iterable[str]) -> set[str]:
        return set().union(*map(self._spellings, names))
