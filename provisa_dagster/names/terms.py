"""The glossary term that the name of a column or of a table stands for."""

import re
from functools import lru_cache

from provisa_dagster.names.spelling import snake_case

_PUNCTUATION = re.compile(r"[^\w\s./-]")
_ABBREVIATIONS = {
    "acct": "account", "addr": "address", "amt": "amount", "avg": "average", "cd": "code",
    "cust": "customer", "dept": "department", "desc": "description", "dob": "date of birth",
    "dt": "date", "emp": "employee", "guid": "identifier", "id": "identifier",
    "key": "identifier", "nbr": "number", "nm": "name", "num": "number", "pct": "percent",
    "pk": "identifier", "qty": "quantity", "ref": "reference", "sk": "identifier",
    "ssn": "social security number", "ts": "timestamp", "txn": "transaction",
    "uuid": "identifier",
}  # fmt: skip
_KEY_WORDS = frozenset({"identifier", "code", "index", "reference"})
_GENERIC = frozenset({
    "amount", "category", "code", "contact", "count", "created at", "date", "description",
    "email", "first name", "identifier", "last name", "location", "message", "name", "phone",
    "price", "quantity", "role", "status", "time", "title", "total", "type", "updated at", "value",
})  # fmt: skip
_ENDINGS = (
    ("people", "person"), ("children", "child"), ("statuses", "status"), ("series", "series"),
    ("species", "species"), ("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"),
    ("shes", "sh"), ("ss", "ss"), ("us", "us"), ("is", "is"), ("s", ""),
)  # fmt: skip


def column_term(column: str, table: str) -> str:
    term = _own_term(column)
    return _without_key_words(f"{table_term(table)} {term}") if term in _GENERIC else term


@lru_cache(maxsize=256)
def table_term(table: str) -> str:
    words = _words(table)
    name = _expanded(words[: words.index("by")] if "by" in words[1:] else words)
    return next((name.removesuffix(end) + new for end, new in _ENDINGS if name.endswith(end)), name)


@lru_cache(maxsize=4096)
def _own_term(column: str) -> str:
    return _without_key_words(_expanded(_words(column)))


def _words(name: str) -> list[str]:
    return snake_case(_PUNCTUATION.sub("", name)).replace("_", " ").split()


def _expanded(words: list[str]) -> str:
    return " ".join(_ABBREVIATIONS.get(word, word) for word in words if word != "by")


def _without_key_words(term: str) -> str:
    words = term.split()
    while len(words) > 1 and words[-1] in _KEY_WORDS:
        words.pop()
    return " ".join(words)
