"""`domains`, and `naming.use_domains`."""

from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.sections.trees import check_cycles
from provisa_dagster.model.types import EVERY, Domain

_BUILT_IN = ("", "meta", "ops")
_PARENT = "parent_domain_id"


class Domains:
    """The model's domains, and the reading of each key that names one."""

    def __init__(self, top: Entry) -> None:
        naming = top.section("naming")
        default = naming.text("default_domain") or "default"
        self.sole = None if naming.flag("use_domains", True) else default
        """The one domain of a model that uses none."""
        self.by_id: dict[str, Domain] = {}
        if self.sole is None:
            self._read_declared(top)
        else:
            self.by_id[self.sole] = Domain(self.sole)
            if top.items("domains"):
                top.fail("domains", "Must be empty while naming.use_domains is false.")

    def _read_declared(self, top: Entry) -> None:
        entries = dict(top.identified("domains", "domain", required=True))
        for domain_id, entry in entries.items():
            if domain_id == EVERY:
                entry.fail("id", "'*' stands for every domain. Choose another id.")
            description = entry.text("description") or ""
            steward, parent = entry.text("steward"), entry.text(_PARENT)
            self.by_id[domain_id] = Domain(domain_id, description, steward, parent)
        for domain_id in _BUILT_IN:
            self.imply(domain_id)
        parents = {domain.id: domain.parent for domain in self.by_id.values()}
        for domain_id, entry in entries.items():
            if parent := parents[domain_id]:
                entry.known(_PARENT, parent, "domain", self.by_id)
        check_cycles("domain", _PARENT, parents, entries)

    def imply(self, domain_id: str) -> str:
        """A domain that need not be declared."""
        if self.sole is not None:
            return self.sole
        self.by_id.setdefault(domain_id, Domain(domain_id, built_in=True))
        return domain_id

    def of(self, entry: Entry) -> str:
        """The `domain_id` of a table or a product."""
        if entry.raw("domain_id") == "" or self.sole is not None:
            return self.sole or ""
        domain_id = entry.required("domain_id")
        if not domain_id:
            return EVERY  # No domain has this id, so nothing else is held against the entry.
        entry.known("domain_id", domain_id, "domain", self.by_id)
        return domain_id

    def listed(self, entry: Entry, name: str) -> tuple[str, ...]:
        """A required list of domains, which may hold `*`."""
        if self.sole is not None:
            entry.raw(name)
            return (self.sole,)
        listed = dict(entry.indexed_names(name, required=True))
        for key, domain_id in listed.items():
            if domain_id != EVERY:
                entry.known(key, domain_id, "domain", self.by_id)
        return tuple(dict.fromkeys(listed.values()))
