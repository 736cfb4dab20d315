"""The text of comments: a description, its governance facts, and our mark. Pure."""

import json
from collections.abc import Iterable, Mapping

from provisa_dagster.snapshot.types import Product, Signal, Snapshot

GOVERNANCE = "Governance: "
"""Starts each line that states a rule."""
_MARK = "Published by provisa-dagster: "


def signals_by_column(snapshot: Snapshot, table: str) -> dict[str | None, list[Signal]]:
    """The table's own are under None."""
    grouped: dict[str | None, list[Signal]] = {}
    for signal in snapshot.signals_by_table.get(table, ()):
        grouped.setdefault(signal.column, []).append(signal)
    return grouped


def governed(description: str | None, signals: Iterable[Signal]) -> str:
    """The description, a blank line, and a line for each rule. It is empty if both are."""
    facts = "\n".join(
        f"{GOVERNANCE}{each.signal} by rule {each.rule_id}; "
        f"restricts {_listed(each.restricted_roles)}; exempts {_listed(each.exempt_roles)}."
        for each in signals
    )
    return _paragraphs(description, facts)


def product_text(product: Product) -> str:
    """What a consumer should know of a product, as paragraphs that also read well as Markdown."""
    stated = {
        "Limitations": product.limitations,
        "Usage": product.usage,
        "Service level": product.sla,
        "Support": product.support,
    }
    labelled = (f"{label}: {text}" for label, text in stated.items() if text)
    return _paragraphs(product.purpose, *labelled)


def marked(text: str, mark: Mapping[str, str]) -> str:
    """`text`, with a last line that says whose it is. Give the org, and what `owned()` needs."""
    return _paragraphs(text, _MARK + json.dumps(mark, ensure_ascii=False, sort_keys=True))


def unmarked(comment: str | None) -> tuple[str, dict[str, str]]:
    """The text and the mark that `marked` was given. The mark is empty if there is none."""
    text, _, last = (comment or "").rpartition("\n")
    try:
        mark = json.loads(last.removeprefix(_MARK)) if last.startswith(_MARK) else None
    except ValueError:
        mark = None
    if isinstance(mark, dict) and all(isinstance(value, str) for value in mark.values()):
        return text.removesuffix("\n"), mark
    return comment or "", {}


def _paragraphs(*texts: str | None) -> str:
    return "\n\n".join(filter(None, texts))


def _listed(roles: Iterable[str]) -> str:
    return ", ".join(roles) or "no role"
