"""`sources`, and the sources that `kafka_sources` stands for."""

import re

from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.model.sections.naming import read_convention
from provisa_dagster.model.types import Source
from provisa_dagster.names.languages import DEFAULT_CONVENTION

DERIVED = "__derived__"
NEVER_EXPIRES = -1

_BUILT_IN = {DERIVED: "derived", "provisa-admin": "provisa", "provisa-otel": "provisa"}
_ID = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


def read_sources(top: Entry, kafka: list[tuple[str, Entry]]) -> dict[str, Source]:
    convention = read_convention(top.section("naming"), DEFAULT_CONVENTION, "convention")
    sources = {
        source_id: _source(source_id, entry.required("type"), entry, convention)
        for source_id, entry in top.identified("sources", "source", required=True)
    }
    for source_id, entry in kafka:
        source = _source(source_id, "kafka", entry, convention)
        if sources.setdefault(source_id, source).type != "kafka":
            entry.fail(
                "id", f"Duplicate source '{source_id}': it is under sources too. Rename one."
            )
    for source_id, source_type in _BUILT_IN.items():
        source = Source(source_id, source_type, built_in=True, naming_convention=convention)
        sources.setdefault(source_id, source)
    return sources


def _source(source_id: str, source_type: str, entry: Entry, convention: str) -> Source:
    if source_id and source_id != DERIVED and not _ID.fullmatch(source_id):
        entry.fail("id", "Must start with a letter, and hold only letters, digits, '_' and '-'.")
    return Source(
        source_id,
        source_type,
        description=entry.text("description") or "",
        cache_ttl=entry.integer("cache_ttl", least=NEVER_EXPIRES),
        database=entry.text("database") if source_type == "bigquery" else None,
        naming_convention=read_convention(entry, convention),
    )
