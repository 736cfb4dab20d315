"""The orgs file, which tells every Dagster process what to publish."""

import json
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from provisa_dagster.catalogs.settings import Settings
from provisa_dagster.model.build import ORG_ID
from provisa_dagster.model.references import References
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.reading import Reader
from provisa_dagster.problems import BadInput, KeyPath
from provisa_dagster.sources.file.reader import read_document
from provisa_dagster.sources.location import anchored, is_url

ORGS_VARIABLE = "PROVISA_DAGSTER_ORGS"
_EXAMPLE = Path(__file__).parents[2] / "examples" / "orgs.yaml"


class _Entry(Settings):
    id: str = Field(pattern=ORG_ID)
    model: str = Field(min_length=1)
    settings: str | None = None
    tier: str | None = None
    allow_env: tuple[str, ...] = ()
    allow_addresses: tuple[str, ...] = ()


class _Hosting(Settings):
    hosted: bool = False
    tiers: tuple[str, ...] = ("free", "premium")
    """Lowest first. An org with no tier has the lowest."""
    export_tier: str = "premium"
    allow_addresses: tuple[str, ...] = ()


def orgs_file() -> Path:
    if named := os.environ.get(ORGS_VARIABLE):
        return Path(named).expanduser().resolve()
    if _EXAMPLE.exists():
        return _EXAMPLE
    raise BadInput(f"set {ORGS_VARIABLE} to a YAML file that lists each org's id and model")


def read_orgs(path: Path) -> dict[str, Org]:
    """The orgs by id. Paths in the file start at its folder."""
    document = read_document(path)
    reader = Reader(document, References(org=""))
    reader.refuse_unknown((), document.data, ("orgs", *_Hosting.model_fields))
    hosting = _hosting(reader)
    if "orgs" not in document.data:
        reader.fault((), "needs `orgs`, a list of entries such as {id: shop, model: shop.yaml}")
    orgs: dict[str, Org] = {}
    for key, written in reader.entries(("orgs",), document.data.get("orgs")):
        # A URL's references are resolved on connecting, where they may name a secret.
        url = written["model"] if is_url(str(written.get("model"))) else None
        entry = reader.read(
            _Entry, key, written | {"model": "-"} if isinstance(url, str) else written
        )
        if entry is None:
            continue
        if entry.id in orgs:
            reader.fault((*key, "id"), f"the org '{entry.id}' is listed twice; keep one")
        if "..." in entry.id:
            reader.fault((*key, "id"), "must not hold '...', which Dagster reads as a range")
        settings = entry.settings and anchored(entry.settings, path.parent)
        model = anchored(url or entry.model, path.parent)
        org = Org(model, entry.id, settings, entry.tier, entry.allow_env, listed=True)
        orgs[entry.id] = _hosted(reader, key, org, entry, hosting) if hosting else org
    if reader.problems:
        raise BadInput(reader.problems)
    return orgs


def _hosting(reader: Reader) -> _Hosting | None:
    written = {k: v for k, v in reader.document.data.items() if k in _Hosting.model_fields}
    hosting = reader.read(_Hosting, (), written)
    if hosting is None or not hosting.hosted:
        return None
    if hosting.export_tier not in hosting.tiers:
        reader.fault(("export_tier",), f"must be one of `tiers`: {', '.join(hosting.tiers)}")
        return None
    return hosting


def _hosted(reader: Reader, key: KeyPath, org: Org, entry: _Entry, hosting: _Hosting) -> Org:
    tiers = hosting.tiers
    if org.tier and org.tier not in tiers:
        reader.fault((*key, "tier"), f"must be one of `tiers`: {', '.join(tiers)}")
    entitled = (org.tier or tiers[0]) in tiers[tiers.index(hosting.export_tier) :]
    allowed = tuple(each.lower() for each in (*hosting.allow_addresses, *entry.allow_addresses))
    return replace(
        org,
        hosted=True,
        export_tier=hosting.export_tier,
        entitled=entitled,
        allow_addresses=allowed,
    )


def write_orgs(path: Path, orgs: Iterable[Org]) -> dict[str, str]:
    """An orgs file for orgs that a command line named. Raises `BadInput` as reading it would.

    Returns the environment that its readers need: a URL may hold a password, so none is written.
    """
    here, environment, entries = Path.cwd(), {ORGS_VARIABLE: str(path)}, []
    for number, org in enumerate(orgs):
        model = anchored(org.model, here)
        if is_url(model):
            variable = f"PROVISA_DAGSTER_SERVED_MODEL_{number}"
            environment[variable], model = model, f"${{env:{variable}:-unset}}"
        settings = org.settings and anchored(org.settings, here)
        entries.append(
            {"id": org.id, "model": model, "settings": settings, "allow_env": org.allow_env}
        )
    path.touch(mode=0o600)
    path.write_text(json.dumps({"orgs": entries}, indent=2))
    read_orgs(path)
    return environment
