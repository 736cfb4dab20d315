"""Whose words a comment holds. Pure."""

from provisa_dagster.catalogs.warehouse.descriptions import GOVERNANCE


def merged(ours: str, live: str, last: str) -> str:
    """`ours`, after a steward's description where the model states none. We last wrote `last`."""
    theirs = _description(live)
    if _description(ours) or theirs == _description(last):
        return ours
    return "\n\n".join(filter(None, (theirs, ours)))


def _description(comment: str) -> str:
    text, _, last = comment.rpartition("\n\n")
    return text if last.startswith(GOVERNANCE) else comment
