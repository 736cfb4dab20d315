"""A description as Markdown. OpenMetadata's editor saves HTML, and ours is escaped text."""

import re
from html.parser import HTMLParser

from provisa_dagster.catalogs.openmetadata.marks import plain

_ELEMENT = re.compile(r"</?[A-Za-z][^<>]*>")
_INLINE = {"b": "**", "strong": "**", "i": "*", "em": "*", "code": "`"}
_BLOCKS = ("p", "div", "ul", "ol", "pre", "blockquote", "tr", "h1", "h2", "h3", "h4", "h5", "h6")
_BEFORE = _INLINE | dict.fromkeys(_BLOCKS, "\n\n") | {"br": "\n", "li": "\n- "}
_AFTER = _INLINE | dict.fromkeys(_BLOCKS, "\n\n") | {"td": " ", "th": " "}


def markdown(stored: str | None) -> str:
    if not stored or not _ELEMENT.search(stored):
        return plain(stored)
    converter = _Converter()
    converter.feed(stored)
    converter.close()
    return re.sub(r"\n{3,}", "\n\n", "".join(converter.pieces)).strip()


class _Converter(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._link: str | None = None
        self._in_item = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self._link = dict(attrs).get("href")
            self.pieces.append("[" if self._link else "")
        elif not self._wraps_an_item(tag):
            self.pieces.append(_BEFORE.get(tag, ""))
        self._in_item |= tag == "li"

    def handle_endtag(self, tag: str) -> None:
        if tag == "a":
            self.pieces.append(f"]({self._link})" if self._link else "")
        elif not self._wraps_an_item(tag):
            self.pieces.append(_AFTER.get(tag, ""))
        self._in_item &= tag != "li"

    def handle_data(self, data: str) -> None:
        self.pieces.append(data)

    def _wraps_an_item(self, tag: str) -> bool:
        return tag == "p" and self._in_item
