"""`roles` and `derived_roles`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from provisa_dagster.model.sections.domains import Domains
from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.sections.trees import check_cycles
from provisa_dagster.model.types import EVERY, Grants, Role, derived_role
from provisa_dagster.problems import KeyPath

_REACH_EVERYTHING = ("org_admin", "analyst", "developer", "modeler", "data_steward", "sandbox")
_ADMINS = ("org_admin", "platform_admin")
BUILT_IN_ROLES = frozenset({*_REACH_EVERYTHING, *_ADMINS})
_PARENT = "parent_role_id"


class Roles:
    """The model's roles, and the reading of each key that names one."""

    def __init__(
        self, known: Mapping[str, Role], attributes: tuple[str, ...], sole_domain: str | None = None
    ) -> None:
        self.attributes = attributes
        self._known = dict(known)
        self._sole_domain = sole_domain
        self._named: set[str] = set()
        self._grants: dict[tuple[Any, ...], Grants] = {}

    def by_id(self) -> dict[str, Role]:
        """Every role, marked by whether anything read so far names it."""
        sole = (self._sole_domain,) if self._sole_domain else ()
        return {
            role.id: replace(
                role, named=role.id in self._named, domain_access=sole or role.domain_access
            )
            for role in self._known.values()
        }

    def find(self, role_id: str) -> Role | None:
        return self._known.get(role_id) or derived_role(role_id, self.attributes)

    def note(self, role_id: str | None) -> bool:
        """Whether this is a role. If so, it now counts as named."""
        role = role_id and self.find(role_id)
        if role:
            self._known[role.id] = role
            self._named.add(role.id)
        return bool(role)

    def check(self, entry: Entry, key: str | KeyPath, role_id: str) -> bool:
        return self.note(role_id) or entry.known(key, role_id, "role", self._known)

    def optional(self, entry: Entry, name: str) -> str | None:
        role_id = entry.text(name)
        return role_id if role_id and self.check(entry, name, role_id) else None

    def grants(self, entry: Entry, name: str, *, required: bool = False) -> Grants:
        """A list of roles, `*` and composites. Each distinct list is checked once."""
        written = tuple(entry.items(name, required=required))
        try:
            return self._grants[written]
        except (KeyError, TypeError):
            if not written:
                return ()
        problems = len(entry.reading.problems)
        grants = tuple(self._grant(entry, key, text) for key, text in entry.indexed_names(name))
        if len(entry.reading.problems) == problems:
            self._grants[written] = grants
        return grants

    def _grant(self, entry: Entry, key: KeyPath, text: str) -> str:
        parts = [part.strip() for part in text.split("+")]
        if parts != [EVERY]:
            for part in parts:
                self.check(entry, key, part)
        return "+".join(parts)


def read_roles(top: Entry, domains: Domains) -> Roles:
    entries = dict(top.identified("roles", "role", required=True))
    known = {role_id: _role(role_id, entry, domains) for role_id, entry in entries.items()}
    for role_id in _REACH_EVERYTHING:
        known.setdefault(role_id, Role(role_id, (EVERY,), built_in=True))
    known.setdefault("platform_admin", Role("platform_admin", built_in=True))
    attributes = [e.required("attribute") for e in top.entries("derived_roles", "derived role")]
    for attribute in attributes:
        known.setdefault(attribute, Role(attribute, derived=True))

    roles = Roles(known, tuple(attributes), domains.sole)
    for entry in entries.values():
        roles.optional(entry, _PARENT)
    check_cycles("role", _PARENT, {role.id: role.parent for role in known.values()}, entries)
    for domain in domains.by_id.values():
        roles.note(domain.steward)
    return roles


def _role(role_id: str, entry: Entry, domains: Domains) -> Role:
    if role_id in _ADMINS:
        entry.fail("id", f"The role '{role_id}' is built in and cannot be declared. Remove it.")
    if role_id == EVERY or "+" in role_id:
        entry.fail("id", "'*' and '+' have a meaning in grants. Choose another id.")
    return Role(
        role_id,
        domain_access=domains.listed(entry, "domain_access"),
        capabilities=entry.names("capabilities"),
        description=str(entry.raw("description") or ""),
        parent=entry.text(_PARENT),
        declared=True,
    )
