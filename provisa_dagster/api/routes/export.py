"""The export's own settings, with the keys that Provisa's routes have."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from fastapi import APIRouter
from pydantic import ConfigDict, Field

from provisa_dagster.api.access import Asker, Caller
from provisa_dagster.api.refusals import Refuse, faults, require_current
from provisa_dagster.api.routes.about import provider_forms
from provisa_dagster.api.routes.catalogs import Connection, Version, connection
from provisa_dagster.api.shapes import Fault, Report, Shape
from provisa_dagster.orgs.editing import with_export
from provisa_dagster.orgs.flat import flat_keys, with_flat_keys
from provisa_dagster.orgs.overlay import fingerprint
from provisa_dagster.orgs.saved import Layers, Saved
from provisa_dagster.orgs.saving import problems_of
from provisa_dagster.orgs.sections import CATALOGS
from provisa_dagster.orgs.shown import entry_version, provider_of, shown_export
from provisa_dagster.publish import report
from provisa_dagster.store.reports import recent_reports

router = APIRouter(prefix="/admin/metadata-export", tags=["Metadata export"])


class TargetEdit(Shape):
    """The keys of the provider's `target_schema`."""

    model_config = ConfigDict(extra="allow")

    catalog: str
    role: str | None = None


class ExportEdit(Shape):
    """A key left out is kept. With one target or none, `provider`, `endpoint`, its credentials
    and `role` may stand here too, and edit that target's catalog."""

    model_config = ConfigDict(extra="allow")

    enabled: bool | str | None = None
    reconcile_cron: str | None = Field(None, examples=["0 * * * *"])
    reconcile_timezone: str | None = None
    deadline_seconds: float | str | None = None
    public_url: str | None = None
    webhook_url: str | None = None
    """A secret: it is read back only as `webhook_url_set`. Null or "" takes it away."""
    targets: list[TargetEdit] | None = None
    """The whole list: a target left out is removed."""
    version: str | None = None
    """As last read. The save is refused with 409 if the settings have changed since."""

    def applied(self, layers: Layers) -> Saved:
        sent = self.model_dump(exclude_unset=True, exclude={"version"})
        return with_export(*with_flat_keys(layers, sent))


class Export(Shape):
    entitled: bool
    required_tier: str
    providers: list[str]
    config: dict[str, Any]
    """`enabled`, `reconcile_cron`, `reconcile_timezone`, `deadline_seconds`, `public_url`,
    `targets` and `version`, as written. With one target, also its catalog's `provider`,
    `endpoint` and each secret as `<name>_set`. It can be sent back."""
    saved: list[str]
    """The keys that were saved here, and can be reset."""
    hides: list[str]
    """Those of them for which a file has another value."""
    problems: list[Fault]
    """What is wrong with the settings now. Nothing is published until they are mended."""
    last_publish: Report | None
    """Each target's last report."""


class SaveResult(Shape):
    success: bool = True
    provider: str
    enabled: bool
    version: str


class ExportHealth(Shape):
    ok: bool
    provider: str
    error: str | None = None
    """Only on failure."""
    targets: list[Connection]

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)


@router.get("")
def read_export(caller: Asker) -> Export:
    layers = caller.loader.layers()
    return Export(
        entitled=True,
        required_tier=caller.org.export_tier,
        providers=[each.name for each in provider_forms()],
        config=flat_keys(layers) | shown_export(layers) | {"version": _version(layers)},
        saved=list(layers.saved.export),
        hides=layers.export_hides(),
        problems=faults(problems_of(caller.loader, layers), hosted=caller.org.hosted),
        last_publish=_last_publish(caller, layers),
    )


@router.put("")
def save_export(caller: Asker, edit: ExportEdit) -> SaveResult:
    """The schedule and the targets follow within seconds, and the change is published."""

    def change(layers: Layers) -> Saved:
        _require_version(edit.version, layers, layers.saved)
        saved = edit.applied(layers)
        _require_version(edit.version, layers, saved)
        return saved

    return _result(caller.save("export.save", None, change))


@router.post("/reset")
def reset_export(caller: Asker, version: Version = None) -> SaveResult:
    """Forget what was saved for the export, so that the file's settings are in force."""

    def reset(layers: Layers) -> Saved:
        _require_version(version, layers, layers.saved)
        return replace(layers.saved, export={})

    return _result(caller.save("export.reset", None, reset))


@router.post("/health", response_model_exclude_unset=True)
def test_targets(caller: Asker) -> ExportHealth:
    """Test the connection to each target."""
    effective = caller.loader.load()
    if not (names := list(effective.settings.targets)):
        raise Refuse(400, "disabled", "the export has no target to test; add one")
    with caller.testing(), ThreadPoolExecutor(min(len(names), 8), "check") as pool:
        answers = list(pool.map(partial(connection, effective), names))
    provider = ", ".join(dict.fromkeys(each.provider for each in answers))
    if error := "\n".join(f"{each.catalog}: {each.error}" for each in answers if not each.ok):
        return ExportHealth(ok=False, provider=provider, error=error, targets=answers)
    return ExportHealth(ok=True, provider=provider, targets=answers)


def _targeted(layers: Layers) -> list[str]:
    return [str(each.get("catalog")) for each in shown_export(layers)["targets"]]


def _version(layers: Layers) -> str:
    """The export's own, then its sole target's catalog's, whose keys can be sent back too."""
    names = _targeted(layers)
    catalog = entry_version(layers.of(CATALOGS), names[0]) if len(names) == 1 else ""
    return f"{fingerprint(shown_export(layers))}-{catalog}"


def _require_version(given: str | None, before: Layers, after: Saved) -> None:
    """The catalog's part counts only for a request that changes the catalog."""
    parts = 1 if after.catalogs == before.saved.catalogs else 2
    then, now = ("-".join(each.split("-")[:parts]) for each in (given or "", _version(before)))
    require_current(None if given is None else then, now)


def _result(layers: Layers) -> SaveResult:
    providers = dict.fromkeys(provider_of(layers, name) for name in _targeted(layers))
    enabled = shown_export(layers)["enabled"] is True
    return SaveResult(provider=", ".join(providers), enabled=enabled, version=_version(layers))


def _last_publish(caller: Caller, layers: Layers) -> Report | None:
    names = [each for name in _targeted(layers) for each in (name, f"{name}-landed")]
    last = [row for name in names for row in recent_reports(caller.store, caller.name, name, 1)]
    if not last:
        return None
    run_id = max(last, key=lambda row: row["ended_at"])["run_id"]
    whole = report.Report.of(map(report.TargetReport.from_document, last), run_id)
    return Report(**whole.document(), run_url=caller.service.run_url(run_id))
