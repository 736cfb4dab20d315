"""Which assets are ours, and which parts of them, in the two attributes Atlan keeps for a sync."""

import json
from dataclasses import dataclass

from provisa_dagster.catalogs.protocol import Body

MARK = "lastSyncWorkflowName"
MEMO = "lastSyncRun"
"""JSON: `id`, a digest of the item's key; `about`, its binding; the `stated` attributes and links;
the `owners` that we added; and whether it is `locked`. Only `id` outlasts a retirement."""
_PREFIX = "provisa:"


@dataclass(frozen=True, slots=True)
class Owner:
    org: str
    namespace: str
    adopts: bool

    @property
    def mark(self) -> str:
        return f"{_PREFIX}{self.org}:{self.namespace}"

    def owns(self, live: Body) -> bool:
        return bool(live["attributes"].get(MARK) == self.mark)

    def may_write(self, live: Body) -> bool:
        is_another_orgs = (live["attributes"].get(MARK) or "").startswith(_PREFIX)
        return self.owns(live) or (self.adopts and not is_another_orgs)


def memo_of(live: Body) -> Body:
    try:
        memo = json.loads((live.get("attributes") or {}).get(MEMO) or "{}")
    except ValueError:  # the run of a crawler, on an asset that we adopt
        return {}
    return memo if isinstance(memo, dict) else {}


def as_text(memo: Body) -> str:
    stated = {name: value for name, value in memo.items() if value}
    return json.dumps(stated, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
