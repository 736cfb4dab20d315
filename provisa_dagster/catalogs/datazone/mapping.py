"""All that DataZone should hold of a snapshot, and all that it cannot. Pure."""

from collections import Counter
from collections.abc import Iterator, Sequence

from provisa_dagster.catalogs.datazone import kinds, text
from provisa_dagster.catalogs.datazone.kinds import ASSET, GLOSSARY, PRODUCT, TERM, as_text, stated
from provisa_dagster.catalogs.datazone.marks import Owner
from provisa_dagster.catalogs.protocol import Body, Item, Skipped
from provisa_dagster.names import mentions
from provisa_dagster.names.lengths import cut
from provisa_dagster.snapshot.types import Person, Product, Snapshot, Table, Term

_LONGEST_ASSET_NAME = 256
_LONGEST_SHORT_DESCRIPTION = 1024
_KIND_OF = "KIND_OF"


def items(snapshot: Snapshot, catalog_id: str, owner: Owner) -> Iterator[Item | Skipped]:
    for table in snapshot.tables:
        yield from _asset(table, owner)
    titles = Counter(product.name for product in snapshot.products)
    for product in snapshot.products:
        title = product.name if titles[product.name] == 1 else f"{product.name} ({product.id})"
        members = [snapshot.table_named[name] for name in sorted(product.members)]
        yield from _product(product, f"{owner.namespace}: {title}", members, owner)
    if snapshot.terms:
        title = f"Provisa glossary ({owner.namespace})"
        about = f"The approved terms of the governed model.\n\n{owner.line(kinds.GLOSSARY_NAME)}"
        fields = {"name": title, "description": about, "status": "ENABLED"}
        yield Item(kinds.GLOSSARY_KEY, GLOSSARY.name, {"fields": fields}, title)
    for term in snapshot.terms:
        yield from _term(term, owner)
    if unheld := ", ".join(_unheld(snapshot)):
        yield Skipped(catalog_id, f"DataZone is not sent the {unheld}")


def _named_by(table: Table) -> frozenset[str]:
    return mentions.table_with_columns(table.name, (column.name for column in table.columns))


def _asset(table: Table, owner: Owner) -> Iterator[Item | Skipped]:
    form = owner.fields(table.name) | stated(
        {
            "uri": table.uri,
            "address": _address(table),
            "product": table.product,
            "description": table.description,
            "freshnessSeconds": table.freshness_seconds is not None
            and str(table.freshness_seconds),
        }
    )
    columns, lost = _columns(table, form)
    if lost:
        why = f"a DataZone form holds {kinds.LONGEST_FORM:,} characters"
        yield Skipped(table.name, f"{lost} are left out, since {why}")
    yield from _too_long(table.name, table.description or "", ASSET.longest_description)
    # The identifier is unique in the domain, which a second namespace of the org may share.
    identifier = table.uri if owner.namespace == owner.org else f"{table.uri}#{owner.namespace}"
    fields = {
        "name": text.shortened(table.business_name, _LONGEST_ASSET_NAME),
        "externalIdentifier": text.shortened(identifier, ASSET.longest_unique),
    }
    body = {"fields": fields, "form": form | columns} | stated({"locked": table.locked})
    yield Item(ASSET.key(table.name), ASSET.name, body, table.name, _named_by(table))


def _address(table: Table) -> str:
    if (at := table.address) is None:
        return table.name
    return f"{at.platform}:{'.'.join(filter(None, (at.database, at.schema, at.name)))}"


def _columns(table: Table, form: Body) -> tuple[Body, str]:
    """As much as fits beside the rest of the form, and what does not."""
    bare = [stated({"name": c.name, "type": c.data_type, "alias": c.alias}) for c in table.columns]
    described = [
        each | stated({"description": column.description})
        for each, column in zip(bare, table.columns, strict=True)
    ]
    for columns, lost in ((described, ""), (bare, "its columns' descriptions")):
        field = {"columns": as_text(columns)}
        if len(as_text(form | field)) <= kinds.LONGEST_FORM:
            return field, lost
    return {}, "its columns"


def _too_long(asset: str, description: str, longest: int) -> Iterator[Skipped]:
    if len(description) > longest:
        message = f"its description is cut to DataZone's {longest:,} characters"
        yield Skipped(asset, f"{message}; its form has it whole")


def _product(
    product: Product, title: str, members: Sequence[Table], owner: Owner
) -> Iterator[Item | Skipped]:
    name = text.shortened(title, PRODUCT.longest_unique)
    if name != title:
        yield Skipped(product.id, f"its name is too long for DataZone, where it is '{name}'")
    yield from _too_long(product.id, product.purpose, PRODUCT.longest_description)
    form = {
        "uri": product.uri,
        "domain": product.domain,
        "purpose": product.purpose,
        "limitations": product.limitations,
        "usage": product.usage,
        "version": product.version,
        "status": product.status,
        "sla": product.sla,
        "support": product.support,
        "supportContact": product.support_contact,
        "ownerRole": product.owner_role,
        "owners": _people(product.owners),
        "teamRole": product.team_role,
        "team": _people(product.team),
        "documentationUrl": product.documentation_url,
        "customProperties": product.custom_properties and as_text(dict(product.custom_properties)),
    }
    body = {
        "fields": {"name": name},
        "form": owner.fields(product.id) | stated(form),
        "members": [table.name for table in members],
    }
    # Its listing shows its members as they were when it was last published.
    named = frozenset({mentions.product(product.id)}).union(*map(_named_by, members))
    after = tuple(ASSET.key(table.name) for table in members)
    yield Item(PRODUCT.key(product.id), PRODUCT.name, body, product.id, named, after=after)


def _people(people: Sequence[Person]) -> str:
    return ", ".join(sorted(person.handle for person in people))


def _term(term: Term, owner: Owner) -> Iterator[Item | Skipped]:
    ending = f"\n\n{owner.line(term.name)}"
    definition = cut(term.definition, TERM.longest_description - len(ending))
    name = text.shortened(term.name, TERM.longest_unique)
    if (name, definition) != (term.name, term.definition):
        yield Skipped(term.name, "its name or definition is too long for DataZone, and cut short")
    if others := [f"{each.type} {each.to}" for each in term.relations if each.type != _KIND_OF]:
        yield Skipped(term.name, f"DataZone has no relation for {', '.join(others)}")
    parents = sorted({each.to for each in term.relations if each.type == _KIND_OF} - {term.name})
    fields = {
        "name": name,
        "shortDescription": cut(term.definition, _LONGEST_SHORT_DESCRIPTION),
        "longDescription": (definition + ending).lstrip(),
        "status": "ENABLED",
    }
    yield Item(
        TERM.key(term.name),
        TERM.name,
        {"fields": fields, "parents": parents},
        term.name,
        frozenset(map(mentions.term, (term.name, *parents))),
        needs=(kinds.GLOSSARY_KEY,),
        after=tuple(map(TERM.key, parents)),
    )


def _unheld(snapshot: Snapshot) -> list[str]:
    present = {
        "domains' descriptions and stewards": snapshot.domains,
        "tags": snapshot.tags,
        "governance signals": snapshot.signals,
        "relationships": snapshot.relationships,
        "lineage": snapshot.lineage,
        "quality checks": snapshot.checks,
        "parts of JSON columns": any(c.parts for table in snapshot.tables for c in table.columns),
        "terms' roles and assignments": snapshot.terms,
    }
    return [what for what, things in present.items() if things]
