"""From a document to a validated model, whatever source the document came from."""

import os
import re
from collections.abc import Callable, Collection, Iterable

from pydantic import SecretStr

from provisa_dagster.model.document import Document
from provisa_dagster.model.members import read_members
from provisa_dagster.model.references import ConfinedModelReferences, References
from provisa_dagster.model.sections.contracts import link_results
from provisa_dagster.model.sections.domains import Domains
from provisa_dagster.model.sections.entry import Entry, Reading
from provisa_dagster.model.sections.glossary import read_terms
from provisa_dagster.model.sections.lookup import Lookup
from provisa_dagster.model.sections.metrics import read_metrics
from provisa_dagster.model.sections.products import read_products
from provisa_dagster.model.sections.relationships import read_relationships
from provisa_dagster.model.sections.roles import read_roles
from provisa_dagster.model.sections.rules import read_row_rules
from provisa_dagster.model.sections.sources import read_sources
from provisa_dagster.model.sections.tables import TableReader
from provisa_dagster.model.sections.tags import AssignmentReader, read_tags
from provisa_dagster.model.types import Model
from provisa_dagster.problems import BadInput, Problem

_SETTINGS = ("catalogs", "metadata_export", "connections")
ORG_ID = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$"

AllowedVariables = Callable[[str], Collection[str]]
"""By an org's id, the variables that an untrusted document may refer to."""


def build_model(
    document: Document,
    org: str | None = None,
    found: Iterable[Problem] = (),
    *,
    allowed: AllowedVariables = lambda _: (),
) -> Model:
    """`org` overrides the model's own id. Raises `BadInput`, with what the source `found` too."""
    reading = Reading(document, org or os.environ.get("ORG_ID") or "default")
    reading.problems += found
    top = reading.top()
    for read_elsewhere in (*_SETTINGS, "includes"):
        top.raw(read_elsewhere)
    org = _enter_org(top, org) if document.trusted(()) else _enter_confined(top, org, allowed)

    kafka = list(top.identified("kafka_sources", "kafka source"))
    sources = read_sources(top, kafka)
    domains = Domains(top)
    roles = read_roles(top, domains)
    products = read_products(top, domains, roles)
    metrics = read_metrics(top, roles)
    declared = TableReader(sources, domains, roles, products, metrics).read(top, kafka)
    tables, checks = link_results(declared, sources, org)
    lookup = Lookup(tables, org)
    relationships = read_relationships(top, lookup, roles)
    tags = read_tags(top)
    rules = read_row_rules(top, lookup, domains, roles, tags)
    assignments = AssignmentReader(tags, lookup, sources, products, relationships).read(top, rules)
    terms = read_terms(top, domains, tables.values())
    members = read_members(top, roles)
    engine_kind, engine_url = _engine(top)
    mail_base_url = top.section("mail").text("base_url") or "http://localhost:3000"
    reading.finish()

    return Model(
        org=org,
        revision=document.revision,
        settings=document.only(*_SETTINGS),
        environment=reading.references.environment,
        engine_kind=engine_kind,
        engine_url=engine_url,
        mail_base_url=mail_base_url,
        sources=sources,
        domains=domains.by_id,
        roles=roles.by_id(),
        role_attributes=roles.attributes,
        members=members,
        tables=tables,
        products=products,
        relationships=tuple(filter(None, relationships.values())),
        row_rules=rules,
        tags=tags,
        assignments=assignments,
        terms=terms,
        metrics=metrics,
        checks=checks,
        warnings=tuple(reading.warnings),
    )


def _enter_org(top: Entry, org: str | None) -> str:
    org = org or _own_org(top) or top.reading.references.org
    top.reading.references = References(org)
    return org


def _enter_confined(top: Entry, org: str | None, allowed: AllowedVariables) -> str:
    """The id names the folders that confine the org, so it must be no path."""
    top.reading.references = ConfinedModelReferences(top.reading.references.org, ("ORG_ID",))
    org = _enter_org(top, org)
    if not re.fullmatch(ORG_ID, org):
        message = "An org's id is up to 63 letters, digits, '_', '.' and '-'. Name one with --org."
        raise BadInput([top.reading.document.problem(("default_org_id",), message)])
    top.reading.references = ConfinedModelReferences(org, allowed(org))
    return org


def _own_org(top: Entry) -> str | None:
    return top.text("default_org_id") or top.section("control_plane").text("org_id")


def _engine(top: Entry) -> tuple[str, SecretStr | None]:
    kind = os.environ.get("PROVISA_ENGINE") or top.text("federation_engine") or "duckdb"
    url = os.environ.get("PROVISA_ENGINE_URL") or top.raw("federation_engine_url")
    if url and not isinstance(url, str):
        top.fail("federation_engine_url", "Must be a URL.")
    return kind.strip().lower(), SecretStr(str(url)) if url else None
