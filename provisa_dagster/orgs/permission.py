"""The one place that decides whether an org may export at all."""

from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.validation import OrgSettings

DISABLED = "`metadata_export.enabled` is false, so nothing is published or retired"


def why_not_export(org: Org, settings: OrgSettings) -> str | None:
    """An org with a reason has no schedule and no change runs, and no door publishes it."""
    return why_not_entitled(org) or (None if settings.export.enabled else DISABLED)


def why_not_entitled(org: Org) -> str | None:
    return None if org.entitled else f"metadata export needs the tier {org.export_tier} or above"
