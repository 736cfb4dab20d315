"""What settings may refer to in a model: its roles, domains, sources and engine."""

import os

from provisa_dagster.catalogs.settings import Engine
from provisa_dagster.model.document import Document
from provisa_dagster.model.references import References
from provisa_dagster.model.sections.roles import BUILT_IN_ROLES
from provisa_dagster.model.types import Model
from provisa_dagster.orgs.confinement import Confinement
from provisa_dagster.orgs.reading import Reader
from provisa_dagster.orgs.validation import Known, engine_url_is_trusted
from provisa_dagster.problems import Place


def known_in(model: Model, references: References, confinement: Confinement) -> Known:
    url = None
    if model.engine_url is not None:
        holder = Document.of({}, Place("the model"))
        trusted = engine_url_is_trusted(model.settings)
        reader = Reader(holder if trusted else holder.untrusted(), references, confinement)
        url = reader.credential(("federation_engine_url",), model.engine_url.get_secret_value())
    return Known(
        model.org,
        model.roles,
        lambda role: model.role(role) is not None,
        model.domains,
        model.sources,
        Engine(model.engine_kind, url),
    )


def known_as_written(org: str, written: Document) -> Known:
    def ids(section: str) -> set[str]:
        entries = written.data.get(section)
        listed = entries if isinstance(entries, list) else ()
        return {str(entry.get("id")) for entry in listed if isinstance(entry, dict)}

    roles = ids("roles") | BUILT_IN_ROLES
    derives = bool(written.data.get("derived_roles"))
    kind = os.environ.get("PROVISA_ENGINE") or written.data.get("federation_engine")
    engine = Engine(str(kind)) if kind else Engine()
    sources = ids("sources") | ids("kafka_sources")
    return Known(org, roles, lambda role: derives or role in roles, ids("domains"), sources, engine)
