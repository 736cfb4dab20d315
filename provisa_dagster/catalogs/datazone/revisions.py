"""A revision replaces a whole asset or product, so it repeats all that stewards added. Pure."""

from provisa_dagster.catalogs.datazone.kinds import Form, Kind, as_input, as_text, stated
from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.names.lengths import cut


def _form_of(kind: Kind) -> Form:
    assert isinstance(kind.marked_in, Form)
    return kind.marked_in


def revised(kind: Kind, live: Body, name: str, content: Body, type_revision: str) -> Body:
    """The live record with our name and form. A new record starts from an empty one."""
    form, longest = _form_of(kind), kind.longest_description
    held = live.get("description", "")
    was_ours = held == cut(form.on(live).get(form.prose, ""), longest)
    ours = {
        "formName": form.name,
        "typeIdentifier": form.name,
        "typeRevision": type_revision,
        "content": as_text(content),
    }
    theirs = [as_input(f) for f in live.get("formsOutput", ()) if f["formName"] != form.name]
    return stated(
        {
            "name": name,
            "description": cut(content.get(form.prose, ""), longest) or held * (not was_ours),
            "glossaryTerms": live.get("glossaryTerms"),
            "formsInput": [ours, *theirs],
        }
    )


def holds(kind: Kind, live: Body, revision: Body, content: Body) -> bool:
    same_text = all(live.get(key, "") == revision.get(key, "") for key in ("name", "description"))
    return same_text and stated(_form_of(kind).on(live)) == content
