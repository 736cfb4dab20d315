"""An org's webhook, read apart from its other settings, which may be what is broken."""

from contextlib import suppress
from pathlib import Path

from provisa_dagster.model.document import Document
from provisa_dagster.model.references import References
from provisa_dagster.orgs.confinement import Confinement
from provisa_dagster.orgs.effective import overlaid
from provisa_dagster.orgs.export import ExportSettings, Webhook
from provisa_dagster.orgs.model import source_of
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.reading import Reader
from provisa_dagster.orgs.saved import EXPORT, Layers, read_saved
from provisa_dagster.orgs.terms import with_terms
from provisa_dagster.orgs.validation import webhook_in
from provisa_dagster.problems import BadInput, OutOfReach, Place
from provisa_dagster.sources.file.reader import read_document
from provisa_dagster.sources.file.shards import read_bounded


def salvaged_webhook(org: Org, name: str) -> Webhook | None:
    """From whichever of the model, the settings file and the saved settings can be read."""
    written = Document.of({}, Place("the model"))
    with suppress(BadInput, OutOfReach):
        written = source_of(org, read_bounded).document()
    with suppress(BadInput):
        written = overlaid(written, read_document(Path(org.settings)) if org.settings else None)
    with suppress(BadInput, OutOfReach):
        layers = Layers(written, read_saved(name))
        confinement = Confinement.of(with_terms(org, name), name)
        reader = Reader(layers.document(), References(name), confinement)
        only = {"webhook_url": layers.export.get("webhook_url")}
        if export := reader.read(ExportSettings, (EXPORT,), only):
            return webhook_in(reader, export)
    return None
