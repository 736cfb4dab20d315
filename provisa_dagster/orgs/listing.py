"""The orgs file, which tells every Dagster process what to publish."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from pydantic import Field

from provisa_dagster.catalogs.settings import Settings
from provisa_dagster.model.references import References
from provisa_dagster.orgs.org import Org
from provisa_dagster.orgs.reading import Reader
from provisa_dagster.problems import BadInput
from provisa_dagster.sources.file.reader import read_document

ORGS_VARIABLE = "PROVISA_DAGSTER_ORGS"
_EXAMPLE = Path(__file__).parents[2] / "examples" / "orgs.yaml"


class _Entry(Settings):
    id: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$")
    model: str = Field(min_length=1)
    settings: str | None = None
    tier: str | None = None
    allow_env: tuple[str, ...] = ()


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
    reader.refuse_unknown((), document.data, ("orgs",))
    if "orgs" not in document.data:
        reader.fault((), "needs `orgs`, a list of entries such as {id: shop, model: shop.yaml}")
    orgs: dict[str, Org] = {}
    for key, written in reader.entries(("orgs",), document.data.get("orgs")):
        entry = reader.read(_Entry, key, written)
        if entry is None:
            continue
        if entry.id in orgs:
            reader.fault((*key, "id"), f"the org '{entry.id}' is listed twice; keep one")
        if "..." in entry.id:
            reader.fault((*key, "id"), "must not hold '...', which Dagster reads as a range")
        settings = entry.settings and _beside(path, entry.settings)
        model = _beside(path, entry.model)
        orgs[entry.id] = Org(model, entry.id, settings, entry.tier, entry.allow_env)
    if reader.problems:
        raise BadInput(reader.problems)
    return orgs


def write_orgs(path: Path, orgs: Iterable[Org]) -> Path:
    """An orgs file for orgs that a command line named. Raises `BadInput` as reading it would."""
    here = Path.cwd() / path.name
    entries = [
        {
            "id": org.id,
            "model": _beside(here, org.model),
            "settings": org.settings and _beside(here, org.settings),
        }
        for org in orgs
    ]
    path.touch(mode=0o600)
    path.write_text(json.dumps({"orgs": entries}, indent=2))
    read_orgs(path)
    return path


def _beside(file: Path, location: str) -> str:
    return location if "://" in location else str(file.parent / Path(location).expanduser())
