"""Our community and its domains."""

from collections.abc import Iterator, Sequence

from provisa_dagster.catalogs.collibra import kinds, names
from provisa_dagster.catalogs.collibra import vocabulary as words
from provisa_dagster.catalogs.collibra.assets import Assets
from provisa_dagster.catalogs.collibra.marks import domain_mark
from provisa_dagster.catalogs.collibra.people import Holders
from provisa_dagster.catalogs.collibra.tenant import Tenant
from provisa_dagster.catalogs.collibra.vocabulary import Row
from provisa_dagster.catalogs.markup import as_html, from_html
from provisa_dagster.catalogs.protocol import Binding, Item, Outcome, Status
from provisa_dagster.names import mentions
from provisa_dagster.transport.failures import Refused, Unavailable

_BORROWED = (
    "we did not create this domain, so its description and stewards are left alone; "
    "set `adopt: true` on the target to take it over"
)


class Places:
    def __init__(self, tenant: Tenant, assets: Assets) -> None:
        self._tenant = tenant
        self._assets = assets
        self._held = tenant.held
        self._owner = tenant.owner

    def owned(self) -> Iterator[Binding]:
        for name, row in self._held.domains.items():
            if domain_mark(_description(row)) == (self._owner.org, False):
                domain_id = names.business_domain(name)
                named = frozenset([mentions.domain(domain_id)] if domain_id else [])
                key = names.key(kinds.DOMAIN, name)
                yield Binding(key, kinds.DOMAIN, name, row["id"], None, named, locks=kinds.LOCKS)

    def write_community(self, item: Item) -> Outcome:
        """One that exists is used as it is, since an admin may make it to hand us rights on it."""
        held = self._held
        if held.community_id is None:
            command = {"resourceType": "Community", "identifier": {"name": held.community}}
            if parent := self._tenant.settings.parent_community:
                command["parent"] = {"name": parent}
            if failures := self._tenant.importer.run({item.key: command}):
                return Outcome.failed(item.key, failures[item.key])
            row = self._tenant.api.named("/communities", held.community)
            if row is None:
                raise Unavailable("the community was imported, but this account cannot see it")
            held.community_id = row["id"]
        return Outcome(item.key)

    def write_domains(self, items: Sequence[Item]) -> Iterator[Outcome]:
        commands: dict[str, Row] = {}
        ours = []
        for item in items:
            live = self._held.domains.get(item.body["name"])
            if live and not self._owner.adopt and (org := self._org_of(live)) != self._owner.org:
                yield Outcome.not_ours(item.key) if org else Outcome(item.key, message=_BORROWED)
                continue
            description = self._owner.domain_description(item.body["description"])
            try:
                if not live or _description(live) != description:
                    command = self._command(item.body["name"], description)
                    type_id = self._tenant.vocabulary.id_of(item.body["type"])
                    commands[item.key] = command if live else {**command, "type": {"id": type_id}}
                ours.append(item)
            except Refused as error:
                yield Outcome.failed(item.key, error)
        failures = self._tenant.importer.run(commands)
        yield from (Outcome.failed(key, error) for key, error in failures.items())
        ours = [item for item in ours if item.key not in failures]
        if commands:
            self._tenant.reader.refresh_domains(self._held)
            if unseen := [i.asset for i in ours if i.asset not in self._held.domains]:
                raise Unavailable(f"{unseen[0]} was imported, but this account cannot see it")
        yield from (Outcome(item.key) for item in ours)

    def set_stewards(self, key: str, holders: Holders) -> Outcome:
        domain = self._held.domains.get(names.split_key(key)[1])
        if domain is None or self._org_of(domain) != self._owner.org:
            return Outcome(key)
        try:
            warnings = self._tenant.people.assign("Domain", domain["id"], [words.STEWARD], holders)
        except (Refused, Unavailable) as error:
            return Outcome.failed(key, error)
        return Outcome(key, message="; ".join(warnings))

    def retire_domain(self, binding: Binding, *, withheld: bool) -> Outcome:
        """Deleting a domain deletes its assets, so only an empty one goes."""
        api, name = self._tenant.api, names.split_key(binding.key)[1]
        known = self._held.domains.get(name)
        live = known and api.get(f"/domains/{known['id']}")
        if not live:
            return Outcome(binding.key)
        if self._org_of(live) != self._owner.org:
            return Outcome(binding.key, Status.NOT_OURS)
        if withheld:
            self._assets.erase(lambda _, a: a.domain == name and bool(a.mark and a.mark.retired))
        if not self._tenant.reader.assets_in(live["id"]):
            api.http.request("DELETE", f"/domains/{live['id']}", accept=(404,))
            del self._held.domains[name]
            return Outcome(binding.key)
        self._tenant.people.assign("Domain", live["id"], [words.STEWARD], {})
        command = self._command(name, self._owner.domain_description("", retired=True))
        if failures := self._tenant.importer.run({binding.key: command}):
            return Outcome.failed(binding.key, failures[binding.key])
        self._held.domains[name] = {**live, "description": command["description"]}
        warning = "the domain still holds assets, so it stays under its name" if withheld else ""
        return Outcome(binding.key, message=warning)

    def _org_of(self, domain: Row) -> str | None:
        """Rewording a description loses our mark, but not that we created the domain."""
        org, _ = domain_mark(_description(domain))
        return org or (self._owner.org if domain.get("createdBy") == self._tenant.user_id else None)

    def _command(self, name: str, description: str) -> Row:
        identifier = self._held.domain_reference(name)
        return {
            "resourceType": "Domain",
            "identifier": identifier,
            "description": as_html(description),
        }


def _description(domain: Row) -> str:
    return from_html(domain.get("description") or "")
