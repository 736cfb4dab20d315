"""The statements that make and remove a product's schema, share, views and listing. Pure."""

import re
from urllib.parse import parse_qsl, urlencode

from provisa_dagster.catalogs.protocol import Body
from provisa_dagster.catalogs.snowflake_horizon.home import Home, listing_of, share_of
from provisa_dagster.catalogs.snowflake_horizon.manifest import to_yaml
from provisa_dagster.catalogs.snowflake_horizon.quoting import literal, parts_of, quoted
from provisa_dagster.catalogs.warehouse.descriptions import marked

# A view's mark is in its query, since a steward who edits its comment must not make it a stranger
# that we may no longer narrow.
_VIEW_MARK = re.compile(r"SELECT /\* provisa-dagster (\S+) \*/")
_NAME = r'"(?:[^"]|"")*"'
_SELECTED = re.compile(f"(?: {_NAME},?)*")


def create(home: Home, kind: str, name: str, product: str) -> str:
    """A schema or a share. Never IF NOT EXISTS: one that we cannot see is not ours."""
    return f"CREATE {kind} {name} COMMENT = {_marking(home, product)}"


def adopt(home: Home, kind: str, name: str, product: str, comment: str) -> str:
    return f"ALTER {kind} {name} SET COMMENT = {_marking(home, product, comment)}"


def drop(kind: str, name: str) -> str:
    return f"DROP {kind} IF EXISTS {name}"


def grant(privilege: str, kind: str, name: str, stem: str) -> str:
    return f"GRANT {privilege} ON {kind} {name} TO SHARE {quoted(share_of(stem))}"


def revoke(privilege: str, kind: str, name: str, stem: str) -> str:
    return f"REVOKE {privilege} ON {kind} {name} FROM SHARE {quoted(share_of(stem))}"


def create_view(home: Home, view: Body, *, replace: bool) -> str:
    columns = ", ".join(
        quoted(each["name"]) + (f" COMMENT {literal(each['comment'])}" if each["comment"] else "")
        for each in view["columns"]
    )
    return (
        f"CREATE {'OR REPLACE ' * replace}SECURE VIEW {home.name(view['schema'], view['name'])} "
        f"({columns}) {'COPY GRANTS COPY TAGS ' * replace}COMMENT = {literal(view['comment'])} "
        f"AS {query_of(home, view)}"
    )


def query_of(home: Home, view: Body) -> str:
    mark = urlencode(home.mark(table=view["table"]))
    columns = ", ".join(quoted(each["name"]) for each in view["columns"])
    return f"SELECT /* provisa-dagster {mark} */ {columns} FROM {home.name(*view['source'])}"


def mark_of_view(home: Home, text: str | None) -> dict[str, str]:
    """From the statement that defined it, where a comment may quote somebody else's mark."""
    marks = [dict(parse_qsl(each)) for each in _VIEW_MARK.findall(text or "")]
    return next(filter(home.owns, reversed(marks)), marks[-1] if marks else {})


def columns_of_view(text: str, mark: dict[str, str]) -> list[str]:
    """What a view with this mark selects. Reading it here saves a request for each view."""
    selected = _SELECTED.match(text.rpartition(f"{urlencode(mark)} */")[2])
    return [parts_of(name)[0] for name in re.findall(_NAME, selected[0] if selected else "")]


def create_listing(stem: str, manifest: Body, *, publish: bool) -> str:
    listing, share = quoted(listing_of(stem)), quoted(share_of(stem))
    return f"CREATE ORGANIZATION LISTING {listing} SHARE {share} {_content(manifest, publish)}"


def alter_listing(stem: str, manifest: Body, *, publish: bool) -> str:
    return f"ALTER LISTING {quoted(listing_of(stem))} {_content(manifest, publish)}"


def switch_listing(stem: str, *, publish: bool) -> str:
    return f"ALTER LISTING {quoted(listing_of(stem))} {'PUBLISH' if publish else 'UNPUBLISH'}"


def _content(manifest: Body, publish: bool) -> str:
    # Left out, PUBLISH is TRUE, and an update would take a draft live.
    return f"AS {literal(to_yaml(manifest))} PUBLISH = {'TRUE' if publish else 'FALSE'}"


def _marking(home: Home, product: str, comment: str = "") -> str:
    return literal(marked(comment, home.mark(product=product)))
