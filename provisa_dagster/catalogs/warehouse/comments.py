"""Whose words a comment holds. Pure."""

import re
from typing import Literal

from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.catalogs.warehouse.descriptions import GOVERNANCE

Lock = Literal["held", "lifted"] | None
_FACT = re.compile(rf"^{GOVERNANCE}\w+ by rule .*; exempts .*\.$\n?", re.MULTILINE)


def lock_of(body: Body, last: Body | None) -> Lock:
    if body.get("locked"):
        return "held"
    return "lifted" if last and last.get("locked") else None


def merged(ours: str, live: str, last: str, lock: Lock = None) -> str:
    """`ours`, after a steward's description where the model states none. We last wrote `last`.

    A lock keeps any description. The lines that state rules always follow the model.
    """
    if lock == "held" and (kept := words_in(live)):
        facts = ours.removeprefix(_description(ours)).lstrip("\n")
        return "\n\n".join(filter(None, (kept, facts)))
    theirs = _description(live)
    # Under a lock `last` was not written, so an older text of ours may be the live one.
    is_ours = theirs == _description(last) or (lock == "lifted" and _description(last))
    if _description(ours) or is_ours:
        return ours
    return "\n\n".join(filter(None, (theirs, ours)))


def words_in(comment: str) -> str:
    """Without our lines, even where a steward has written beneath them."""
    return _FACT.sub("", comment).strip()


def _description(comment: str) -> str:
    text, _, last = comment.rpartition("\n\n")
    return text if last.startswith(GOVERNANCE) else comment
