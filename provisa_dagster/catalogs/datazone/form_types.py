"""The form types and the asset type, which every org in a domain shares and none retires."""

import re
import threading
from collections.abc import Callable

from provisa_dagster.catalogs.datazone.api import Api
from provisa_dagster.catalogs.datazone.kinds import ASSET_TYPE, TABLE_FORM, Form, as_input
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.transport.failures import Refused

_OURS = "Kept by provisa-dagster."


class FormTypes:
    """Gives the revision of each type, having created it if need be."""

    def __init__(self, api: Api, adopt: bool) -> None:
        self._api = api
        self._adopt = adopt
        self._lock = threading.RLock()
        self._settled: dict[str, str | Refused] = {}

    def form(self, form: Form) -> str:
        return self._once(form.name, lambda: self._form(form))

    def asset_type(self) -> str:
        return self._once(ASSET_TYPE, self._asset_type)

    def _once(self, name: str, make: Callable[[], str]) -> str:
        """A refusal is kept too, or each of a thousand assets would ask again."""
        with self._lock:
            if name not in self._settled:
                try:
                    self._settled[name] = make()
                except Refused as refusal:
                    self._settled[name] = refusal
        if isinstance(settled := self._settled[name], Refused):
            raise Refused(f"it needs the type {name}: {settled}")
        return settled

    def _form(self, form: Form) -> str:
        live = self._api.get("get_form_type", formTypeIdentifier=form.name)
        if live and live.get("status") == "DISABLED":
            raise Refused("the form is disabled; enable it in DataZone")
        if live and set(re.findall(r"(\w+)\s*:", live["model"]["smithy"])) >= set(form.fields):
            return str(live["revision"])
        model = {"smithy": form.smithy}
        return self._create("form", live, name=form.name, model=model, status="ENABLED")

    def _asset_type(self) -> str:
        revision = self.form(TABLE_FORM)
        live = self._api.get("get_asset_type", identifier=ASSET_TYPE)
        if live and live["formsOutput"].get(TABLE_FORM.name, {}).get("typeRevision") == revision:
            return str(live["revision"])
        entries = (live or {}).get("formsOutput", {}) | {
            TABLE_FORM.name: {
                "typeName": TABLE_FORM.name,
                "typeRevision": revision,
                "required": True,
            }
        }
        forms = {name: as_input(entry) for name, entry in entries.items()}
        return self._create("asset", live, name=ASSET_TYPE, formsInput=forms)

    def _create(self, what: str, live: Body | None, **fields: object) -> str:
        """Creating a type again adds a revision to it."""
        if live and live.get("description") != _OURS and not self._adopt:
            raise Refused(
                "the domain has another type of that name; set `adopt: true` on the target to "
                "add our revision to it"
            )
        project = self._api.project
        made = self._api.call(
            f"create_{what}_type", owningProjectIdentifier=project, description=_OURS, **fields
        )
        return str(made["revision"])
