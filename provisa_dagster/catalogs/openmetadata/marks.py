"""Descriptions as OpenMetadata stores them, and the mark that says which entities are ours.

Tags, services and lineage edges take no custom property, so the mark is the description's last
line. It also lists which entries of a list that stewards share with us are ours.
"""

import html
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import quote, unquote

from provisa_dagster.catalogs.openmetadata import names
from provisa_dagster.catalogs.protocol import Binding, Body

TABLE_MARK = "provisaMark"
"""The custom property that marks a table."""

Claims = dict[str, list[str]]

_LAST_LINE = re.compile(r"(?:\n\n)?Published by Provisa \((org [^()\n]*)\)")
_DROPPED_BY_THE_SERVER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


def storable(text: str) -> str:
    return _DROPPED_BY_THE_SERVER.sub("", text)


def escaped(text: str) -> str:
    """A description is sanitised as HTML, which would drop or obey a user's `<...>`."""
    return html.escape(storable(text), quote=False)


def plain(stored: str | None) -> str:
    """Undoes the sanitiser, which also parts `{{` with a comment."""
    return html.unescape((stored or "").replace("{<!-- -->", "{"))


def claims_in(described: Body) -> Claims:
    lines = _LAST_LINE.findall(plain(described.get("description")))
    claims: Claims = {}
    for claim in lines[-1].split(", ") if lines else ():
        noun, _, value = claim.partition(" ")
        claims.setdefault(noun, []).append(unquote(value))
    return claims


def unmarked_text(described: Body) -> str:
    return _LAST_LINE.sub("", plain(described.get("description")))


def table_mark(table: Body) -> Body:
    try:
        mark = json.loads((table.get("extension") or {}).get(TABLE_MARK, "{}"))
    except ValueError:  # anyone who may edit the table may edit the property
        return {}
    return mark if isinstance(mark, dict) else {}


@dataclass(frozen=True, slots=True)
class Owner:
    org: str
    namespace: str
    adopts: bool

    def describe(self, live: Body, text: str, claims: Mapping[str, Iterable[str]]) -> str:
        """`text` with our mark; the live spelling, if that says the same."""
        stated = {"org": [self.org], "namespace": [self.namespace], **claims}
        line = ", ".join(
            f"{noun} {quote(value, safe=':@/')}" for noun in stated for value in stated[noun]
        )
        wanted = "\n\n".join(filter(None, (storable(text), f"Published by Provisa ({line})")))
        same = plain(live.get("description")) == wanted
        return str(live["description"]) if same else escaped(wanted)

    def marked(self, described: Body) -> bool:
        claims = claims_in(described)
        return (claims.get("org"), claims.get("namespace")) == ([self.org], [self.namespace])

    def owns(self, entity: Body, binding: Binding | None) -> bool:
        """A steward who rewrites a description may drop the mark, but the id stays."""
        if claims_in(entity):
            return self.marked(entity)
        return binding is not None and binding.remote_id == entity["id"]

    def owns_table(self, table: Body, binding: Binding | None = None) -> bool:
        if mark := table_mark(table):
            return (mark.get("org"), mark.get("namespace")) == (self.org, self.namespace)
        return binding is not None and binding.remote_id == table["id"]

    def may_use(self, key: str, table: Body, binding: Binding | None) -> bool:
        """Whether the live table is the one that the key means, and not a namesake."""
        return names.kind_in(key) == names.ATTACHED or self.owns_table(table, binding)
