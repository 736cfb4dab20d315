"""The bytes of a file, led by the mark that says whose it is."""

import re

from pydantic_core import to_json

from provisa_dagster.catalogs.files import layout
from provisa_dagster.catalogs.protocol import Item
from provisa_dagster.standards.yaml_text import yaml_text

_MARK = "Published by provisa-dagster for org {org} as {key} (edits are overwritten)"
_MARKED = re.compile(rb"Published by provisa-dagster for org (\S+) as (\S+) \(")


def file_content(org: str, item: Item) -> bytes:
    mark = _MARK.format(org=layout.encode(org), key=item.key)
    if item.key == layout.SNAPSHOT:
        return to_json({"$comment": mark, **item.body}, indent=2) + b"\n"
    return f"# {mark}\n{yaml_text(item.body)}".encode()


def marked_key(org: str, content: bytes) -> str | None:
    """The key under which `org` published this, which tells our file from someone's copy of it."""
    mark = _MARKED.search(content)
    if mark and mark[1] == layout.encode(org).encode():
        return mark[2].decode(errors="replace")
    return None
