"""What a table's lock, or its end, changes in the attributes that we want. Pure."""

from provisa_dagster.catalogs.atlan.descriptions import prose_in, with_prose
from provisa_dagster.catalogs.atlan.marks import memo_of
from provisa_dagster.catalogs.protocol import Body


def kept(ours: Body, live: Body) -> Body:
    """The words stay. Our lines below follow the model, lest they name what is withheld."""
    prose = prose_in(live["attributes"].get("description"))
    return {"description": with_prose(ours.get("description"), prose)} if prose else {}


def released(ours: Body, live: Body) -> Body:
    """Atlan shows a steward's description over ours, so unlocking clears it, once."""
    is_due = memo_of(live).get("locked") and prose_in(ours.get("description"))
    return {"userDescription": None} if is_due else {}
