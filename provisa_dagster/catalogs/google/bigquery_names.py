"""What BigQuery allows in the names of tables and columns. Pure."""

import unicodedata

# Letters, marks, numbers, connectors, dashes and spaces.
_IN_NAMES = ("L", "M", "N", "Pc", "Pd", "Zs")
_ALSO_IN_COLUMNS = "&%=+:'<>#|"


def is_table_name(name: str) -> bool:
    return len(name.encode()) <= 1024 and all(map(_is_in_names, name))


def is_column_name(name: str) -> bool:
    return len(name) <= 300 and all(_is_in_names(c) or c in _ALSO_IN_COLUMNS for c in name)


def _is_in_names(character: str) -> bool:
    return unicodedata.category(character).startswith(_IN_NAMES)
