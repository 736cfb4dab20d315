"""What is remembered of a body that was written."""

from hashlib import sha256

from pydantic_core import to_json

from provisa_dagster.catalogs.protocol import Body

_LARGEST_KEPT_BYTES = 16_000_000
_DIGEST = "$sha256"


def remembered(body: Body) -> Body:
    """The body itself, or only its digest where a second copy would strain the memory."""
    content = to_json(body)
    return body if len(content) <= _LARGEST_KEPT_BYTES else {_DIGEST: sha256(content).hexdigest()}


def is_digest(kept: Body) -> bool:
    return _DIGEST in kept


def is_same(kept: Body, body: Body) -> bool:
    return kept == (remembered(body) if is_digest(kept) else body)
