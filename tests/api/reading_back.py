"""A steward's edit in the catalog `main`, so that each read-back route has something to act on."""

from contextlib import closing

from provisa_dagster.model.accepted import Value
from tests.servers.harness import harness_of
from tests.servers.view import Place

EDIT = Value("db.public.t0", None, "description", "A steward's words.")
_THERE = {"catalog": "main", "table": EDIT.table}
READBACK_BODIES = {
    "POST /admin/readback/pull": _THERE,
    "POST /admin/readback/accept": _THERE | {"changes": [EDIT.id]},
    "POST /admin/readback/undo": {"ids": [EDIT.id]},
    "POST /admin/readback/lock": _THERE,
    "POST /admin/readback/unlock": _THERE,
}


def edited(api, marquez):
    """It is locked first, or the daemon would overwrite the edit."""
    api.call("POST", "/admin/readback/lock", _THERE)
    api.call("POST", "/admin/metadata-export/publish")
    with closing(harness_of("openlineage").view(Place(marquez.settings(), "shop"))) as view:
        view.edit_description(EDIT.table, EDIT.text)
