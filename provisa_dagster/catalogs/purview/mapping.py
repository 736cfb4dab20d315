"""Data assets, products and terms of the Unified Catalog as items. Nothing here connects."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from provisa_dagster.catalogs.atlas import kinds
from provisa_dagster.catalogs.atlas.names import Names
from provisa_dagster.catalogs.protocol import Body, Item, Skipped
from provisa_dagster.catalogs.purview.ids import DATA_ASSET, LOCKS, PRODUCT, TERM, Ids
from provisa_dagster.names import mentions
from provisa_dagster.snapshot.types import Domain, Person, Product, Snapshot, Term

DRAFT, PUBLISHED, EXPIRED = "DRAFT", "PUBLISHED", "EXPIRED"
RELATED, SYNONYM = "Related", "Synonym"
OUR_LINK = "Provisa data product "
"""With the product's id, the name of our link in its `documentation`."""

_NO_DOMAIN = "not in the Unified Catalog, since this catalog serves none of its domains"
_STATUSES = {"active": PUBLISHED, "deprecated": EXPIRED, "retired": EXPIRED}
_DAYS = {"Hourly": 1 / 24, "Daily": 1, "Weekly": 7, "Monthly": 31, "Quarterly": 92}
_LONGEST = {"name": 256, "description": 10_000, "businessUse": 10_000}


def status_of(product: Product) -> str:
    if not product.status:
        return PUBLISHED if product.publish else DRAFT
    return _STATUSES.get(product.status.lower(), DRAFT)


def update_frequency(seconds: int) -> str:
    """The first period that is no shorter, so that it promises no more than the model does."""
    return next((name for name, days in _DAYS.items() if seconds / 86_400 <= days), "Yearly")


@dataclass(frozen=True)
class Mapping:
    snapshot: Snapshot
    names: Names
    ids: Ids

    def items(self, terms: Sequence[Term]) -> Iterator[Item | Skipped]:
        tables = [name for product in self.snapshot.products for name in product.members]
        tables += [name for term in terms if self._domains(term) for name in term.tables]
        yield from map(self._data_asset, dict.fromkeys(tables))
        for product in self.snapshot.products:
            yield from self._product(product)
        placed = {term.name: term for term in terms if self._domains(term)}
        stated_by: dict[str, list[tuple[str, str]]] = {name: [] for name in placed}
        for term in placed.values():
            for relation in (each for each in term.relations if each.to in placed):
                stated_by[relation.to].append((relation.type, term.name))
        for term in terms:
            if term.name in placed:
                stated = [(each.type, each.to) for each in term.relations if each.to in placed]
                yield from self._term(term, stated, stated_by[term.name])
            else:
                yield Skipped(term.name, _NO_DOMAIN)

    def _domains(self, term: Term) -> Sequence[str]:
        return list(self.snapshot.domain_named) if "*" in term.domains else term.domains

    def _qualified(self, tables: Iterable[str]) -> list[str]:
        return [self.names.table(self.snapshot.table_named[name]) for name in tables]

    def _data_asset(self, table: str) -> Item:
        (name,) = self._qualified([table])
        return Item(
            kinds.key(DATA_ASSET, name),
            DATA_ASSET,
            {"table": name},
            table,
            frozenset([mentions.table(table)]),
            needs=(kinds.key(kinds.TABLE, name),),
        )

    def _product(self, product: Product) -> Iterator[Item | Skipped]:
        key = kinds.key(PRODUCT, self.ids.of(PRODUCT, product.id))
        if not (owners := _addresses(product.owners)):
            remedy = "give it an `owner_role`, held by one of `members` who has an `email`"
            message = f"not sent, since a Purview data product needs an owner; {remedy}"
            yield Skipped(product.id, message, mendable=True, keeps=(key,))
            return
        name = product.name.strip() or product.id
        fields, cut = _fitted(
            product.id,
            name=name,
            description=_rich(_description(product) or name),
            businessUse=_rich(product.usage or product.purpose or name),
        )
        yield from cut
        ages = [self.snapshot.table_named[each].freshness_seconds for each in product.members]
        known = [age for age in ages if age is not None]
        members = self._qualified(sorted(product.members))
        body = {
            "fields": fields | {"updateFrequency": update_frequency(min(known)) if known else None},
            "status": status_of(product),
            "homes": [{"domain": product.domain, "owners": owners}],
            "documentation": {"name": OUR_LINK + product.id, "url": product.documentation_url},
            "tables": members,
        }
        named = frozenset([mentions.product(product.id), *map(mentions.table, product.members)])
        after = tuple(kinds.key(DATA_ASSET, each) for each in members)
        yield Item(key, PRODUCT, body, product.id, named, after=after)

    def _term(
        self, term: Term, stated: list[tuple[str, str]], stated_by: list[tuple[str, str]]
    ) -> Iterator[Item | Skipped]:
        """Both terms list a relation, so whichever is written later makes it."""

        def others(relations: list[tuple[str, str]], wanted: str) -> list[str]:
            names = {name for kind, name in relations if _link_for(kind) == wanted} - {term.name}
            return [self.ids.of(TERM, name) for name in sorted(names)]

        fields, cut = _fitted(
            term.name, name=term.name, description=_rich(term.definition or term.name)
        )
        yield from cut
        tables, parents = self._qualified(term.tables), others(stated, "KIND_OF")
        body = {
            "fields": fields,
            "status": PUBLISHED,
            "homes": [
                {"domain": domain, "owners": _stewards(self.snapshot.domain_named.get(domain))}
                for domain in sorted(self._domains(term), key=str.casefold)
            ],
            "parents": parents,
            "children": others(stated_by, "KIND_OF"),
            "relations": {link: others(stated + stated_by, link) for link in (SYNONYM, RELATED)},
            "tables": tables,
        }
        named = {mentions.term(name) for _, name in (*stated, *stated_by, ("", term.name))}
        after = [kinds.key(TERM, each) for each in parents]
        yield Item(
            kinds.key(TERM, self.ids.of(TERM, term.name)),
            TERM,
            body,
            term.name,
            frozenset(named).union(map(mentions.table, term.tables)),
            after=(*after, *(kinds.key(DATA_ASSET, each) for each in tables)),
            locks=LOCKS,
        )


def _link_for(relation: str) -> str:
    return {"KIND_OF": "KIND_OF", "SYNONYM_OF": SYNONYM}.get(relation, RELATED)


def _addresses(people: Iterable[Person]) -> list[str]:
    return sorted({person.email.lower() for person in people if person.email})


def _stewards(domain: Domain | None) -> list[str]:
    if domain is None:
        return []
    steward = (domain.steward or "").lower()
    return _addresses(domain.stewards) or ([steward] if "@" in steward else [])


def _description(product: Product) -> str:
    stated = {
        "": product.purpose,
        "Limitations: ": product.limitations,
        "Service level: ": product.sla,
        "Support: ": product.support,
        "Contact: ": product.support_contact,
        "Version: ": product.version,
    }
    return "\n".join(label + said.strip() for label, said in stated.items() if said)


def _rich(text: str) -> str:
    """The portal shows descriptions as HTML."""
    return html.escape(text.strip(), quote=False).replace("\n", "<br>")


def _fitted(asset: str, **fields: str) -> tuple[Body, list[Skipped]]:
    long = [name for name, text in fields.items() if len(text) > _LONGEST[name]]
    for name in long:
        fields[name] = re.sub(r"[&<]\w*$", "", fields[name][: _LONGEST[name] - 1]) + "…"
    told = "its {} is cut short, since the Unified Catalog holds {:,} characters"
    return dict(fields), [Skipped(asset, told.format(name, _LONGEST[name])) for name in long]
