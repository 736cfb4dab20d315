"""Sources, domains and products, each published only for the sake of something in it."""

from collections.abc import Collection, Iterable
from datetime import UTC, date, datetime, time

from provisa_dagster.model.types import Model
from provisa_dagster.names import uris
from provisa_dagster.snapshot.addresses import documentation_url
from provisa_dagster.snapshot.scope import Scope
from provisa_dagster.snapshot.tags import Tags
from provisa_dagster.snapshot.types import Domain, Person, Product, Source


class People:
    """The members whose grants are in force as a day begins, in UTC."""

    def __init__(self, model: Model, today: date) -> None:
        now = datetime.combine(today, time.min, UTC)
        self._by_role: dict[str | None, dict[Person, None]] = {}
        self._by_name: dict[str | None, Person] = {}
        self._listed = {name for member in model.members for name in (member.id, member.email)}
        for member in model.members:
            if member.in_force(now):
                person = Person(member.id, member.email)
                self._by_name |= dict.fromkeys(filter(None, (member.email, member.id)), person)
                for role in member.roles:
                    self._by_role.setdefault(role, {})[person] = None

    def holding(self, role: str | None) -> tuple[Person, ...]:
        return tuple(self._by_role.get(role, ()))

    def meant_by(self, role_or_user: str | None) -> tuple[Person, ...]:
        user = self._by_name.get(role_or_user)
        return self.holding(role_or_user) or ((user,) if user else ())

    def named(self, names: Iterable[str]) -> tuple[Person, ...]:
        """Somebody who is no member stands as written. A member whose grant is void is left out."""
        people = (
            self._by_name.get(name) or Person(name, name if "@" in name else None)
            for name in names
            if name in self._by_name or name not in self._listed
        )
        return tuple(dict.fromkeys(people))


def published_sources(scope: Scope, tags: Tags) -> tuple[Source, ...]:
    used = {table.source for table in scope.tables}
    return tuple(
        Source(
            id=source.id,
            uri=uris.source(scope.model.org, source.id),
            type=source.type,
            description=source.description,
            tags=tags.take("source", source.id),
        )
        for source in scope.model.sources.values()
        if source.id in used
    )


def domains_in_use(scope: Scope, of_terms: Iterable[str]) -> frozenset[str]:
    """Those of published tables; and those of products, terms and ancestors that may be named."""
    model = scope.model
    of_tables = {table.domain for table in scope.tables}
    of_products = {model.products[t.product].domain for t in scope.tables if t.product}
    wanted = of_tables | {d for d in (*of_products, *of_terms) if not scope.domain_cause(d)}
    chains = {each for domain in wanted for each in scope.access.domain_chain(domain)}
    return frozenset(of_tables | {each for each in chains if not scope.domain_cause(each)})


def published_domains(scope: Scope, in_use: Collection[str], people: People) -> tuple[Domain, ...]:
    """Parents come before their children."""
    domains = [domain for domain in scope.model.domains.values() if domain.id in in_use]
    domains.sort(key=lambda domain: len(scope.access.domain_chain(domain.id)))
    return tuple(
        Domain(
            id=domain.id,
            uri=uris.domain(scope.model.org, domain.id),
            description=domain.description,
            parent=domain.parent if domain.parent in in_use else None,
            steward=(steward := scope.access.steward(domain.id)),
            stewards=people.meant_by(steward),
            pending=steward is None,
        )
        for domain in domains
    )


def published_products(
    scope: Scope, domains: Collection[str], people: People, tags: Tags
) -> tuple[Product, ...]:
    members: dict[str | None, list[str]] = {}
    for table in scope.tables:
        members.setdefault(table.product, []).append(table.name)
    return tuple(
        Product(
            id=product.id,
            uri=uris.product(scope.model.org, product.domain, product.id),
            name=product.name,
            domain=product.domain,
            members=tuple(members[product.id]),
            documentation_url=documentation_url(scope.model, product.id),
            publish=product.publish,
            purpose=product.purpose,
            limitations=product.limitations,
            usage=product.usage,
            version=product.version,
            status=product.status,
            sla=product.sla,
            support=product.support,
            support_contact=product.support_contact,
            owner_role=product.owner_role,
            team_role=product.team_role,
            owners=people.holding(product.owner_role),
            team=people.holding(product.team_role),
            custom_properties=product.custom_properties,
            tags=tags.take("product", product.id),
        )
        for product in scope.model.products.values()
        # Quality results can be in another domain than the product that they join.
        if product.id in members and product.domain in domains
    )
