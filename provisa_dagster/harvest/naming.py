"""What a harvested table is called in the model, and how people pick some out."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote, urlsplit

from provisa_dagster.connectors.found import Relation
from provisa_dagster.names.tables import dotted
from provisa_dagster.problems import BadInput, Problem, nearest

Place = tuple[str, str, str]
"""A table's source, schema and name in the model."""


def source_of(source: str, database: str) -> str:
    """A connection that spans several databases gives a source for each."""
    return f"{source}_{as_id(database)}" if database else source


def place_of(source: str, relation: Relation) -> Place:
    return source_of(source, relation.database), relation.schema or "default", relation.name


def model_name(source: str, relation: Relation) -> str:
    return dotted(*place_of(source, relation))


def source_for_url(url: str) -> str:
    """The database's name, or the folder's."""
    name = as_id(unquote(urlsplit(url).path[1:]) if "://" in url else Path(url).resolve().name)
    return name if name[:1].isalpha() else f"db{name}"


def as_id(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", text)


def picked(places: Iterable[Place], patterns: Collection[str] | None, what: str) -> set[Place]:
    """A pattern is `table`, `schema.table` or `source.schema.table`, with `*` for any text.

    None picks all. Raises `BadInput` for a pattern that picks none.
    """
    spelt: dict[str, list[Place]] = {}
    for place in places:
        for start in range(3):
            spelt.setdefault(".".join(place[start:]), []).append(place)
    chosen, problems = set[Place](), []
    for pattern in ["*"] * bool(spelt) if patterns is None else patterns:
        glob = re.sub(r"[\[?]", r"[\g<0>]", pattern)
        names = [pattern] if pattern in spelt else [n for n in spelt if fnmatchcase(n, glob)]
        chosen.update(place for name in names for place in spelt[name])
        if not names:
            problems.append(Problem(f"'{pattern}' matches no {what}.{nearest(pattern, spelt)}"))
    if problems:
        raise BadInput(problems)
    return chosen
