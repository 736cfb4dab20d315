"""Governance signals: that a rule exists, whom it restricts and whom it exempts."""

from collections.abc import Container, Hashable, Iterator
from typing import NamedTuple

from provisa_dagster.model.access import Verdict
from provisa_dagster.model.types import Column, RowRule, Table
from provisa_dagster.names import uris
from provisa_dagster.snapshot import types
from provisa_dagster.snapshot.scope import Scope
from provisa_dagster.snapshot.types import Signal, SignalKind

_UNGRANTED = (Verdict.NOT_NAMED, Verdict.RESTRICTED, Verdict.OPS)


class _ColumnRule(NamedTuple):
    signal: SignalKind
    before_uri: str
    after_uri: str
    restricted: tuple[str, ...]
    exempt: tuple[str, ...]


class Signals:
    def __init__(self, scope: Scope, published_domains: Container[str]) -> None:
        self._scope = scope
        self._access = scope.access
        self._published_domains = published_domains
        # Counting every built-in role would mark nearly every column as restricted.
        self._roles = sorted(
            role.id
            for role in scope.model.roles.values()
            if role.declared or role.named or role.id == "org_admin"
        )
        self._column_rules: dict[Hashable, list[_ColumnRule]] = {}

    def on(self, shown: types.Table) -> Iterator[Signal]:
        table = self._scope.model.tables[shown.name]
        yield from self._on_rows(table, shown.uri)
        columns = self._scope.published[table.name]
        for each in shown.columns:
            for rule in self._rules_on(table, columns[each.name]):
                yield Signal(
                    asset=f"{table.name}.{each.name}",
                    signal=rule.signal,
                    rule_id=f"{rule.before_uri}{each.uri}{rule.after_uri}",
                    restricted_roles=rule.restricted,
                    exempt_roles=rule.exempt,
                    table=table.name,
                    column=each.name,
                )

    def _rules_on(self, table: Table, column: Column) -> list[_ColumnRule]:
        governed_alike = (table.domain, column.visible_to, column.scope, column.masks)
        if governed_alike not in self._column_rules:
            self._column_rules[governed_alike] = list(self._find_rules(table, column))
        return self._column_rules[governed_alike]

    def _find_rules(self, table: Table, column: Column) -> Iterator[_ColumnRule]:
        access = self._access
        verdicts = {role: access.verdict(role, table, column) for role in self._roles}
        exempt = tuple(
            r for r in self._roles if verdicts[r].served and not access.is_masked(r, column)
        )
        for index, entry in enumerate(column.masks):
            if entry.type is not None:
                masked = tuple(r for r in self._roles if access.deciding_mask(r, column) == index)
                yield _ColumnRule("masked", "mask:", f":{index}:{entry.type}", masked, exempt)
        if excluded := tuple(role for role in self._roles if verdicts[role] in _UNGRANTED):
            yield _ColumnRule("visibility_restricted", "visibility:", "", excluded, exempt)

    def _on_rows(self, table: Table, table_uri: str) -> Iterator[Signal]:
        covering = self._access.rules_covering(table)
        if not covering:
            return
        ids = {rule: f"rls:{self._home(rule, table_uri)}:{rule.role}" for rule in covering}
        filters = {r: {ids[rule] for rule in self._access.rules_for(r, table)} for r in self._roles}
        exempt = tuple(
            r for r in self._roles if not filters[r] and self._access.serves_table(r, table)
        )
        for rule_id in sorted(set(ids.values())):
            restricted = tuple(role for role in self._roles if rule_id in filters[role])
            yield Signal(table.name, "rls_restricted", rule_id, restricted, exempt, table.name)

    def _home(self, rule: RowRule, table_uri: str) -> str:
        """The URI of what the rule is set on; the table's, if the role may not know of that."""
        org, role = self._scope.model.org, self._scope.role
        if rule.scope == "tag":
            return uris.tag(org, rule.target)
        if rule.scope == "domain" and (
            rule.target in self._published_domains or self._access.reaches(role, rule.target)
        ):
            return uris.domain(org, rule.target)
        return table_uri
