"""The one setting that shows in a snapshot, for a command that validates no catalog."""

from dataclasses import replace
from pathlib import Path

from provisa_dagster.model.references import References
from provisa_dagster.model.types import Model
from provisa_dagster.orgs.confinement import Confinement
from provisa_dagster.orgs.effective import overlaid
from provisa_dagster.orgs.export import ExportSettings
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.reading import Reader
from provisa_dagster.orgs.saved import EXPORT, Layers, read_saved
from provisa_dagster.orgs.terms import with_terms
from provisa_dagster.problems import BadInput
from provisa_dagster.sources.file.reader import read_document


def with_public_url(org: Org, model: Model) -> Model:
    """Raises `BadInput` if one is written and cannot be used."""
    overlay = read_document(Path(org.settings)) if org.settings else None
    layers = Layers(overlaid(model.settings, overlay), read_saved(model.org))
    confinement = Confinement.of(with_terms(org, model.org), model.org)
    reader = Reader(layers.document(), References(model.org), confinement)
    export = reader.read(ExportSettings, (EXPORT,), {"public_url": layers.export.get("public_url")})
    if export is None:
        raise BadInput(reader.problems)
    return replace(model, public_url=export.public_url)
