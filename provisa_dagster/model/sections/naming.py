"""Naming conventions: a table's, else its source's, else the model's."""

from provisa_dagster.model.sections.entry import Entry
from provisa_dagster.names.languages import CONVENTIONS, convention_named


def read_convention(entry: Entry, inherited: str, key: str = "naming_convention") -> str:
    """Nothing that is published depends on it, so one that is not known is only a warning."""
    written = entry.text(key)
    convention = written and convention_named(written)
    if written and not convention:
        entry.warn(key, f"This naming convention is ignored. Use {', '.join(CONVENTIONS)}.")
    return convention or inherited
