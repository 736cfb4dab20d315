"""The access rules: what a role is served, what is masked for it, and which rows are filtered."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from enum import Enum
from functools import cache, cached_property

from provisa_dagster.model.types import (
    EVERY,
    Column,
    Domain,
    Grants,
    Model,
    Part,
    Role,
    RowRule,
    Table,
)

_OPS = "ops"


class Verdict(Enum):
    """The rule that decides whether a role is served a column. Its value says so in words."""

    NAMED = "its visible_to names the role, and the role reaches the domain"
    OPEN = "its visible_to is empty, which grants every role that reaches the domain"
    PUBLIC = "it is granted to the role and public, so the role need not reach the domain"
    DRAFT = "its table is a draft"
    NOT_NAMED = "its visible_to names neither the role nor one that the role inherits from"
    RESTRICTED = "it is restricted and its visible_to is empty, which grants nobody"
    OPS = "it is in the domain ops and its visible_to is empty, which grants nobody"
    OUT_OF_REACH = "the role's domain_access does not reach its domain"

    @property
    def served(self) -> bool:
        return self in _SERVED


_SERVED = (Verdict.NAMED, Verdict.OPEN, Verdict.PUBLIC)


class Access:
    """Answers for one model. A model has few distinct grant lists, so answers are remembered."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.chain = cache(self._chain)
        self.domain_chain = cache(self._domain_chain)
        self.reaches = cache(self._reaches)
        self.held = cache(self._held)
        self._decide = cache(self._decision)

    def _chain(self, role: str) -> tuple[str, ...]:
        """The role, then its ancestors."""
        return tuple(_upwards(role, self._model.roles))

    def _domain_chain(self, domain: str) -> tuple[str, ...]:
        """The domain, then its ancestors."""
        return tuple(_upwards(domain, self._model.domains))

    def subtree(self, domain: str) -> frozenset[str]:
        """The domain and all below it; for `*`, every domain."""
        domains = self._model.domains
        return frozenset(d for d in domains if domain == EVERY or domain in self.domain_chain(d))

    def steward(self, domain: str) -> str | None:
        stewards = (self._model.domains[each].steward for each in self.domain_chain(domain))
        return next(filter(None, stewards), None)

    def capabilities(self, role: str) -> frozenset[str]:
        return frozenset(each for link in self._links(role) for each in link.capabilities)

    def _links(self, role: str) -> Iterator[Role]:
        return filter(None, map(self._model.roles.get, self.chain(role)))

    def _reaches(self, role: str, domain: str) -> bool:
        wanted = {EVERY, *self.domain_chain(domain)}
        return any(wanted.intersection(link.domain_access) for link in self._links(role))

    def _held(self, role: str, grants: Grants) -> str | None:
        """The first entry of `grants` that the role's chain holds."""
        chain = {EVERY, *self.chain(role)}
        return next((entry for entry in grants if chain.issuperset(entry.split("+"))), None)

    def verdict(self, role: str, table: Table, column: Column) -> Verdict:
        if table.draft:
            return Verdict.DRAFT
        return self._decide(role, table.domain, column.visible_to, column.scope, column.parameter)

    def _decision(
        self, role: str, domain: str, grants: Grants, scope: str, parameter: bool
    ) -> Verdict:
        if grants and self.held(role, grants) is None:
            return Verdict.NOT_NAMED
        if not grants and scope == "restricted":
            return Verdict.RESTRICTED
        if not grants and domain == _OPS:
            return Verdict.OPS
        if self.reaches(role, domain):
            return Verdict.NAMED if grants else Verdict.OPEN
        if scope == "public" and not parameter and domain != _OPS:
            return Verdict.PUBLIC
        return Verdict.OUT_OF_REACH

    def serves(self, role: str, table: Table, column: Column) -> bool:
        return self.verdict(role, table, column) in _SERVED

    def serves_table(self, role: str, table: Table) -> bool:
        return any(not c.parameter and self.serves(role, table, c) for c in table.columns)

    def served_parts(self, role: str, parts: tuple[Part, ...]) -> tuple[Part, ...]:
        """The parts of a served column that the role may read; equal to `parts` if that is all."""
        return tuple(
            replace(part, parts=self.served_parts(role, part.parts))
            for part in parts
            if not part.visible_to or self.held(role, part.visible_to) is not None
        )

    def deciding_mask(self, role: str, column: Column) -> int | None:
        """The index of the first entry of `column.masks` that the role holds."""
        for index, entry in enumerate(column.masks):
            if self.held(role, entry.to) is not None:
                return index
        return None

    def is_masked(self, role: str, column: Column) -> bool:
        index = self.deciding_mask(role, column)
        return index is not None and column.masks[index].type is not None

    def rules_covering(self, table: Table) -> tuple[RowRule, ...]:
        """Every row rule that filters the table for some role."""
        own, above, tagged = self._rule_groups(table)
        return (*own.values(), *(rule for group in above + tagged for rule in group.values()))

    def rules_for(self, role: str, table: Table) -> tuple[RowRule, ...]:
        """The row rules that filter the table for this role."""
        chain = self.chain(role)
        own, above, tagged = self._rule_groups(table)
        rules: list[RowRule] = []
        for group in (own, *above):
            rules += [group[link] for link in chain if link in group][:1]
        for group in tagged:
            rules += [group[link] for link in chain if link in group]
        return tuple(rules)

    def is_unfiltered(self, role: str, table: Table) -> bool:
        return not self.rules_for(role, table)

    def _rule_groups(
        self, table: Table
    ) -> tuple[dict[str, RowRule], list[dict[str, RowRule]], list[dict[str, RowRule]]]:
        """By role: the table's own rules, those of each domain above, and those of each tag."""
        rules = self._rules
        own = rules.get(("domain", table.domain), {}) | rules.get(("table", table.name), {})
        above = [rules.get(("domain", each), {}) for each in self.domain_chain(table.domain)[1:]]
        tags = sorted({*table.derived_tags, *self._table_tags.get(table.name, ())})
        return own, above, [rules.get(("tag", tag), {}) for tag in tags]

    @cached_property
    def _rules(self) -> dict[tuple[str, str], dict[str, RowRule]]:
        rules: dict[tuple[str, str], dict[str, RowRule]] = {}
        for rule in self._model.row_rules:
            rules.setdefault((rule.scope, rule.target), {})[rule.role] = rule
        return rules

    @cached_property
    def _table_tags(self) -> dict[str, list[str]]:
        tags: dict[str, list[str]] = {}
        for assignment in self._model.assignments:
            if assignment.object_type == "table":
                tags.setdefault(assignment.target, []).append(assignment.tag)
        return tags


def _upwards(start: str, tree: Mapping[str, Role] | Mapping[str, Domain]) -> Iterator[str]:
    current: str | None = start
    while current is not None:
        yield current
        node = tree.get(current)
        current = node.parent if node else None
