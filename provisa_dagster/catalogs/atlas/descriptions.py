"""`userDescription` holds our JSON, until a steward types a description there. Pure."""

import json
import re
from contextlib import suppress

from provisa_dagster.catalogs.markup import from_html
from provisa_dagster.catalogs.protocol import Body

RICH_TEXT = "microsoft_isDescriptionRichText"
# An editor starts from the text that is there, so some of ours may be left among a steward's.
_OUR_DOCUMENT = re.compile(r'\{?"(?:uri": "provisa://|relationships": \[\{)')


def stewards_words(live: Body) -> str:
    text = _plain(live)
    while found := _OUR_DOCUMENT.search(text):
        text = text[: found.start()] + text[_end_of_document(text, found.start()) :]
    return text.strip()


def as_locked(attributes: Body, live: Body, *, is_ours: bool) -> Body:
    """`attributes`, less those that would replace a description. `is_ours` if we wrote the last."""
    kept, held = dict(attributes), live.get("attributes") or {}
    if (held.get("description") or "").strip():
        kept.pop("description", None)
        kept |= {"description": held["description"]} if is_ours else {}
    if words := stewards_words(live):
        del kept["userDescription"]
        if _OUR_DOCUMENT.search(_plain(live)):  # it may name what is now withheld
            kept["userDescription"] = words
    return kept


def _plain(live: Body) -> str:
    text = (live.get("attributes") or {}).get("userDescription") or ""
    is_html = (live.get("customAttributes") or {}).get(RICH_TEXT) == "true"
    return from_html(text) if is_html else text


def _end_of_document(text: str, start: int) -> int:
    """One that an edit has broken is taken to reach the last brace."""
    if text[start] == "{":
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder().raw_decode(text, start)[1]
    return text.rfind("}", start) + 1 or len(text)
