"""Plain text in and out of the HTML that catalogs' editors keep."""

import html
import re

_LINE_BREAK = re.compile(r"<br\s*/?>|</(?:p|div|li)>\s*(?=<(?:p|div|li)\b)", re.IGNORECASE)
_ELEMENT = re.compile(r"<[^<>]*>")


def as_html(text: str) -> str:
    return html.escape(text, quote=False).replace("\n", "<br>")


def from_html(markup: str) -> str:
    return html.unescape(_ELEMENT.sub("", _LINE_BREAK.sub("\n", markup))).strip()
