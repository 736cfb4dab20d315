"""The comment and tags that belong on an object and on each of its columns. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from provisa_dagster.catalogs.protocol import Body, Skipped
from provisa_dagster.catalogs.unity_catalog.sql import Securable
from provisa_dagster.catalogs.warehouse.descriptions import governed, product_text
from provisa_dagster.catalogs.warehouse.statements import SqlStep
from provisa_dagster.snapshot.types import Column, Product, Signal, Table, Tag

_GOVERNANCE, _PRODUCT = OUR_TAGS = ("provisa_governance_", "provisa_product_")
_NOT_IN_A_KEY = re.compile(r"[.,\-=/:\s\x00-\x1f\x7f]")
_LONGEST = 255

Comments = dict[str | None, str]
"""By column; the object's own is under None."""
Tags = dict[tuple[str | None, str], str]
"""By column and key, the value."""


class Notes:
    """Collects them for an item's body, and beside them what Unity Catalog cannot hold."""

    def __init__(self) -> None:
        self.written: list[Body] = []
        self.skipped: list[Skipped] = []

    def of_product(self, product: Product) -> "Notes":
        fields = {
            "owner": product.owner_role,
            "team": product.team_role,
            "version": product.version,
            "status": product.status,
        }
        tags = [(_PRODUCT + name, name, value) for name, value in fields.items() if value]
        self._add(product.id, None, product_text(product), [*tags, *_assigned(product.tags)])
        return self

    def of_table(
        self, table: Table, columns: Iterable[Column], signals: Mapping[str | None, list[Signal]]
    ) -> "Notes":
        holders: list[tuple[str | None, Table | Column]] = [(c.name, c) for c in columns]
        for column, holder in ((None, table), *holders):
            rules = signals.get(column, ())
            tags = [(_GOVERNANCE + each.signal, "", each.rule_id) for each in rules]
            asset = table.name if column is None else f"{table.name}.{column}"
            comment = governed(holder.description, rules)
            self._add(asset, column, comment, [*tags, *_assigned(holder.tags)])
        return self

    def _add(
        self, asset: str, column: str | None, comment: str, tags: Sequence[tuple[str, str, str]]
    ) -> None:
        """Each tag is its key, what the key stands for, and one value."""
        meanings: dict[str, str] = {}
        values: dict[str, str] = {}
        for key, meaning, value in tags:
            if meanings.setdefault(key, meaning) == meaning:
                values[key] = f"{values[key]}, {value}" if key in values else value
            else:
                why = f"its tag {meaning} is left out, since another has the key {key}; rename one"
                self.skipped.append(Skipped(asset, why))
        for key, value in values.items():
            if len(value) > _LONGEST:
                why = f"the value of its tag {key} is cut to {_LONGEST} characters"
                self.skipped.append(Skipped(asset, why))
        held = {key: value[:_LONGEST].strip() for key, value in values.items()}
        self.written.append({"column": column, "comment": comment, "tags": held})


def comments_in(body: Body | None) -> Comments:
    return {each["column"]: each["comment"] for each in (body or {}).get("notes", ())}


def tags_in(body: Body | None) -> Tags:
    notes = (body or {}).get("notes", ())
    return {(each["column"], key): value for each in notes for key, value in each["tags"].items()}


def tag_steps(target: Securable, body: Body) -> Iterator[SqlStep]:
    for (column, key), value in tags_in(body).items():
        run, undo = target.set_tag(column, key, value), target.unset_tag(column, key)
        yield SqlStep(f"tag {key} on {column or ''}", [run], [undo])


def _assigned(tags: Iterable[Tag]) -> Iterator[tuple[str, str, str]]:
    for tag in tags:
        key = _GOVERNANCE + _NOT_IN_A_KEY.sub("_", tag.id.lower())
        yield key[:_LONGEST], tag.id, tag.parameter or "true"
