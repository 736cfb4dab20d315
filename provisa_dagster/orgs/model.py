"""An org's model without its catalogs, for commands that have no use for them."""

from pathlib import Path

from provisa_dagster.model.document import Document
from provisa_dagster.model.members import with_members
from provisa_dagster.model.types import Model
from provisa_dagster.orgs.org import Org
from provisa_dagster.sources.file.reader import read_document
from provisa_dagster.sources.open import open_source


def load_model(org: Org) -> Model:
    model = open_source(org.model, org=org.id).load()
    return with_members_of(model, read_document(Path(org.settings)) if org.settings else None)


def with_members_of(model: Model, settings: Document | None) -> Model:
    return with_members(model, settings) if settings and "members" in settings.data else model
