"""An org's model without its catalogs, for commands that have no use for them."""

from pathlib import Path

from provisa_dagster.model.accepted import with_accepted
from provisa_dagster.model.build import AllowedVariables
from provisa_dagster.model.document import Document
from provisa_dagster.model.members import with_members
from provisa_dagster.model.types import Model
from provisa_dagster.orgs.decided import decisions_of
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.terms import with_terms
from provisa_dagster.sources.file.reader import read_document
from provisa_dagster.sources.file.shards import Read, read_bounded
from provisa_dagster.sources.open import open_source
from provisa_dagster.sources.protocol import ModelSource


def source_of(org: Org, read: Read = read_bounded) -> ModelSource:
    return open_source(org.model, org=org.id, read=read, allowed=allowed_variables(org))


def allowed_variables(org: Org) -> AllowedVariables:
    return lambda name: with_terms(org, name).allow_env


def load_model(org: Org) -> Model:
    model = source_of(org).load()
    model = with_accepted(model, decisions_of(model.org).values)
    return with_members_of(model, read_document(Path(org.settings)) if org.settings else None)


def with_members_of(model: Model, settings: Document | None) -> Model:
    return with_members(model, settings) if settings and "members" in settings.data else model
