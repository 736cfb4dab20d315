"""Names as Marquez can hold them. Almost every name is left as it is."""

import re
from hashlib import sha256

_LONGEST_NAME = 255
_DIGEST_LENGTH = 16
_ESCAPE = "[01][0-9A-F]|25"
# A literal `%` is escaped only where it could be mistaken for one of our escapes.
_UNHELD = re.compile(rf"[\x00-\x1f]|%(?={_ESCAPE})")
_ESCAPED = re.compile(f"%({_ESCAPE})")
_NAMESPACE = re.compile(rf"[A-Za-z0-9_.@+-]{{1,{_LONGEST_NAME}}}")


def spell(name: str) -> str:
    """Percent-encodes control characters. A name that is too long ends in a digest of it."""
    spelt = _UNHELD.sub(lambda found: f"%{ord(found[0]):02X}", name)
    if len(spelt) <= _LONGEST_NAME:
        return spelt
    digest = sha256(name.encode()).hexdigest()[:_DIGEST_LENGTH]
    return f"{spelt[: _LONGEST_NAME - _DIGEST_LENGTH - 1]}~{digest}"


def original(spelt: str) -> str:
    """Undoes `spell`, but for a shortened name, whose original is in the dataset's facets."""
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), spelt)


def checked_namespace(namespace: str) -> str:
    # Marquez stores any namespace, and then fails to list its namespaces for everyone.
    if not _NAMESPACE.fullmatch(namespace):
        raise ValueError(
            f"{namespace!r} cannot be an OpenLineage namespace; set `namespace` on the catalog "
            "to a name of letters, digits, dots, hyphens and underscores"
        )
    return namespace
