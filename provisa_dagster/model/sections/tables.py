"""`tables`, and the tables that `views` and the topics of `kafka_sources` stand for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from provisa_dagster.model.sections.columns import read_columns, read_topic_columns
from provisa_dagster.model.sections.domains import Domains
from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.sections.glossary import linked_terms
from provisa_dagster.model.sections.metrics import read_view_metrics
from provisa_dagster.model.sections.naming import read_convention
from provisa_dagster.model.sections.results import CHECKERS, as_quality_results
from provisa_dagster.model.sections.roles import Roles
from provisa_dagster.model.sections.sources import DERIVED, NEVER_EXPIRES
from provisa_dagster.model.types import Column, Metric, Product, Source, Table
from provisa_dagster.names.identity import physical_dataset
from provisa_dagster.names.spelling import snake_case, underscored
from provisa_dagster.names.tables import dotted
from provisa_dagster.problems import KeyPath

_TOPIC_DOMAIN = "support"


@dataclass(frozen=True, slots=True)
class TableReader:
    sources: Mapping[str, Source]
    domains: Domains
    roles: Roles
    products: Mapping[str, Product]
    metrics: Mapping[str, Metric]

    def read(self, top: Entry, kafka: list[tuple[str, Entry]]) -> list[tuple[Table, Entry]]:
        """Each distinct table, with the entry that declares it."""
        names: dict[str, KeyPath] = {}
        business_names: dict[str, dict[str, KeyPath]] = {}
        claims: dict[tuple[str, str, str], tuple[Table, Entry]] = {}
        found = []
        for table, entry in self._all(top, kafka):
            if not table.table or not self._claim(table, entry, claims):
                continue
            if entry.unique("table", table.name, "table", names):
                kind = f"name in the domain '{table.domain}':"
                in_domain = business_names.setdefault(table.domain, {})
                entry.unique("alias", table.business_name, kind, in_domain)
                found.append((table, entry))
        return found

    def _claim(
        self, table: Table, entry: Entry, claims: dict[tuple[str, str, str], tuple[Table, Entry]]
    ) -> bool:
        """A dataset has one steward. Under a second domain, it would escape the first's rules."""
        source = self.sources.get(table.source)
        dataset = physical_dataset(table, source.type if source else "")
        first, where = claims.setdefault(dataset, (table, entry))
        if first.domain == table.domain or not self.domains.by_id.keys() >= {
            first.domain,
            table.domain,
        }:
            return True
        entry.fail(
            "domain_id",
            f"The domain '{table.domain}' claims {table.name}, but '{first.domain}' has that "
            f"dataset as {first.name} ({entry.reading.document.locate(where.key)}). A dataset "
            "belongs to one domain: remove one of the two, or give the other domain a view of it.",
        )
        return table.name != first.name

    def _all(self, top: Entry, kafka: list[tuple[str, Entry]]) -> Iterator[tuple[Table, Entry]]:
        for entry in top.entries("tables", "table", required=True):
            yield self._declared(entry), entry
        for entry in top.entries("views", "view"):
            yield self._view(entry), entry
        for source_id, source in kafka:
            for entry in source.entries("topics", "topic"):
                yield self._topic(source_id, entry), entry

    def _declared(self, entry: Entry) -> Table:
        source_id = entry.required("source_id")
        if source_id:
            entry.known("source_id", source_id, "source", self.sources)
        schema = entry.text(entry.spelling("schema", "schema_name")) or "default"
        name_key = entry.spelling("table", "table_name")
        profiled = entry.text("profile_of")
        if profiled and entry.raw(name_key) is None:
            name = snake_case(f"{profiled.rpartition('.')[2]}_profile_{entry.required('kind')}")
        else:
            name = entry.required(name_key)
        # A profiler supplies the columns of its results.
        has_columns = not profiled or "columns" in entry.data
        columns = read_columns(entry, self.roles) if has_columns else ()
        table = self._table(entry, (source_id, schema, name), self.domains.of(entry), columns)

        sql, metrics = _sql(entry, "view_sql"), read_view_metrics(entry, self.metrics)
        if sql and metrics:
            entry.fail("view_metrics", "A view has view_sql or view_metrics. Remove one.")
        if sql or metrics:
            table = replace(table, view_sql=sql, view_metrics=metrics)
        source = self.sources.get(source_id)
        if source and source.type in CHECKERS:
            return as_quality_results(table, entry)
        if entry.raw("dq_contract") and source:
            entry.fail("dq_contract", f"Only a source of type {' or '.join(CHECKERS)} takes one.")
        return table

    def _view(self, entry: Entry) -> Table:
        view_id = entry.required("id")
        identity = DERIVED, "views", view_id and f"view_{underscored(view_id)}"
        table = self._table(
            entry, identity, self.domains.of(entry), read_columns(entry, self.roles)
        )
        return replace(table, view_sql=_sql(entry, "sql") or entry.required("sql"))

    def _topic(self, source_id: str, entry: Entry) -> Table:
        name = entry.text("table_name") or underscored(entry.required("id"))
        if entry.raw("domain_id") is None:
            domain = self.domains.imply(_TOPIC_DOMAIN)
        else:
            domain = self.domains.of(entry)
        columns = read_topic_columns(entry, self.roles)
        return self._table(entry, (source_id, "default", name), domain, columns)

    def _table(
        self, entry: Entry, identity: tuple[str, str, str], domain: str, columns: tuple[Column, ...]
    ) -> Table:
        entry.not_blank("draft")
        product = self._product(entry, domain, columns)
        source = self.sources.get(identity[0], self.sources[DERIVED])
        modeling_role = entry.choice("modeling_role", ("fact", "dimension"))
        return Table(
            dotted(*identity),
            *identity,
            domain=domain,
            columns=columns,
            alias=entry.text("alias"),
            description=entry.text("description"),
            draft=entry.flag("draft"),
            product=product,
            exported=entry.flag("data_product") or product is not None,
            cache_ttl=entry.integer("cache_ttl", least=NEVER_EXPIRES),
            materialize=entry.flag("materialize"),
            derived_tags=(modeling_role,) if modeling_role else (),
            owners=_owners(entry),
            terms=linked_terms(entry),
            naming_convention=read_convention(entry, source.naming_convention),
        )

    def _product(self, entry: Entry, domain: str, columns: tuple[Column, ...]) -> str | None:
        product_id = entry.text("product_id")
        if product_id is None or not entry.known(
            "product_id", product_id, "product", self.products
        ):
            return None
        other = self.products[product_id].domain
        if other != domain and other in self.domains.by_id and domain in self.domains.by_id:
            entry.fail(
                "product_id",
                f"The product '{product_id}' is in the domain '{other}' and this table in "
                f"'{domain}'. A table can join only a product of its own domain.",
            )
        if parameter := next((column for column in columns if column.parameter), None):
            entry.fail(
                "product_id",
                f"A table with a parameter ('{parameter.name}') cannot join a product. "
                "Publish a view over it instead.",
            )
        return product_id


def _sql(entry: Entry, name: str) -> str | None:
    """A source of files has put each SQL file's text in its place, so one that is left is amiss."""
    if entry.raw("view_sql_file") is not None:
        entry.fail("view_sql_file", f"Only a model kept in files can name one. Give '{name}'.")
    return entry.sql(name)


def _owners(entry: Entry) -> tuple[str, ...]:
    if entry.raw("owners") is None:
        return ()
    return tuple(dict.fromkeys(filter(None, map(str.strip, entry.names("owners")))))
