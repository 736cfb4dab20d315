"""Text as Snowflake's SQL spells it. Pure."""

import re

LONGEST_NAME = 255

_ESCAPES = {
    **{code: f"\\u{code:04x}" for code in (*range(32), *range(127, 160), 0x2028, 0x2029)},
    **str.maketrans({"\\": "\\\\", "'": "''", "\n": "\\n", "\t": "\\t"}),
}
_NAME_PART = re.compile(r'"((?:[^"]|"")*)"|([^."]+)')
_UNQUOTED = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")


def quoted(*parts: str) -> str:
    """A name, such as a database, a schema and a view in it. Its case counts."""
    return ".".join('"{}"'.format(part.replace('"', '""')) for part in parts)


def literal(text: str) -> str:
    """Always on one line. `$$` is no way out, since it cannot hold itself."""
    return f"'{text.translate(_ESCAPES)}'"


def like(name: str) -> str:
    """A clause for SHOW that finds `name` among others: compare the names that come back."""
    return "LIKE '{}'".format(re.sub(r"[^A-Za-z0-9]+", "%", name))


def parts_of(name: str) -> list[str]:
    """The reverse of `quoted`, and of SHOW, which quotes a part only where it must."""
    return [plain or inner.replace('""', '"') for inner, plain in _NAME_PART.findall(name)]


def as_stored(written: str) -> str:
    """The name that Snowflake resolves when it is given this one."""
    return written.upper() if _UNQUOTED.fullmatch(written) else written.strip('"')


def as_written(stored: str) -> str:
    """The reverse of `as_stored`."""
    return stored if _UNQUOTED.fullmatch(stored) and stored.isupper() else quoted(stored)
