"""Finds the live table behind a key, with one listing for each schema."""

from collections.abc import Iterable, Iterator

from provisa_dagster.catalogs.attach import Ingested, matches
from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.openmetadata.api import Api, Memo
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.transport.failures import Refused


class NotIngested(Refused):
    """The catalog lacks the table that a key attaches to."""


class Ambiguous(Refused):
    """A key attaches to several tables."""


class Locator:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._listings: Memo[dict[str, Body]] = Memo()
        self._created: set[str] = set()

    def find(self, key: str) -> Body | None:
        """Soft-deleted or not. Raises `NotIngested` for an attached table that is not there."""
        *place, name = names.names_in(names.fqn_in(key))
        if names.kind_in(key) == names.TABLE:
            # A bulk create answers with no ids, so the schema is listed again when one is needed.
            return self._tables(names.fqn(*place), name if key in self._created else None).get(name)
        found = [
            tables[each]
            for tables in map(self._tables, self._schemas(*place))
            for each in matches(name, _undeleted(tables, name))
        ] or [each for schema in self._schemas(*place) if (each := self._deleted(schema, name))]
        if len(found) > 1:
            choices = ", ".join(table["fullyQualifiedName"] for table in found)
            raise Ambiguous(f"`attach` matches several tables ({choices}); name one database")
        if not found:
            raise NotIngested(
                f"the catalog has no table {names.fqn_in(key)}; ingest it, or correct `attach`"
            )
        return found[0]

    def live(self, key: str) -> Body:
        table = self.find(key)
        if table is None or table.get("deleted"):
            raise NotIngested(f"the table {names.fqn_in(key)} is deleted in the catalog")
        return table

    def present(self, key: str) -> Body | None:
        """For retiring, where a table that is not there is no fault."""
        try:
            if names.kind_in(key) == names.TABLE:
                return self._api.named(names.TABLE, names.fqn_in(key))
            known = self.find(key)
        except NotIngested:
            return None
        return known and self._api.with_id(names.TABLE, known["id"])

    def created(self, key: str) -> None:
        self._created.add(key)

    def remember(self, table: Body) -> None:
        schema = names.fqn(*names.names_in(table["fullyQualifiedName"])[:-1])
        self._tables(schema)[table["name"]] = table

    def attached_schemas(self, places: Iterable[Ingested]) -> Iterator[str]:
        for place in places:
            database = names.spell(place.database or names.ANY_DATABASE)
            schema = place.schema_name and names.spell(place.schema_name)
            yield from self._schemas(names.spell(place.service), database, schema)

    def _schemas(self, service: str, database: str, schema: str | None) -> list[str]:
        wanted_database = None if database == names.ANY_DATABASE else database
        return [
            found
            for in_service in self._matching(names.SERVICE, service)
            for in_database in self._matching(names.DATABASE, wanted_database, service=in_service)
            for found in self._matching(names.SCHEMA, schema, database=in_database)
        ]

    def _matching(self, kind: str, name: str | None, **within: str) -> list[str]:
        listed = self._listing(kind, None, **within)
        chosen = listed if name is None else matches(name, listed)
        return [listed[each]["fullyQualifiedName"] for each in chosen]

    def _deleted(self, schema: str, name: str) -> Body | None:
        tables = self._tables(schema)
        return next((tables[each] for each in matches(name, list(tables))), None)

    def _tables(self, schema: str, expected: str | None = None) -> dict[str, Body]:
        return self._listing(names.TABLE, expected, databaseSchema=schema, include="all")

    def _listing(self, kind: str, expected: str | None, **filters: str) -> dict[str, Body]:
        return self._listings.get(
            (kind, *filters.values()),
            lambda: {each["name"]: each for each in self._api.listed(kind, **filters)},
            lambda known: expected is not None and expected not in known,
        )


def _undeleted(tables: dict[str, Body], name: str) -> list[str]:
    if name in tables and not tables[name].get("deleted"):
        return [name]
    return [each for each, table in list(tables.items()) if not table.get("deleted")]
