"""The descriptions and labels that belong on a dataset, a view or a table. Pure."""

from collections.abc import Iterable, Mapping, Sequence

from provisa_dagster.catalogs.google.labels import LONGEST, simplified
from provisa_dagster.catalogs.protocol import Body, Skipped
from provisa_dagster.catalogs.warehouse.descriptions import governed, product_text
from provisa_dagster.snapshot.types import Column, Product, Signal, Table, Tag

TAG_PREFIX = "provisa_governance_"
LONGEST_DESCRIPTION = 16_384
LONGEST_OF_A_COLUMN = 1_024


class Notes:
    """Makes them for an item's body, and collects what BigQuery cannot hold."""

    def __init__(self, mark: Mapping[str, str]) -> None:
        self._mark = mark
        self.skipped: list[Skipped] = []

    def of_product(self, product: Product) -> Body:
        text = self._fitted(product.id, product_text(product), (), LONGEST_DESCRIPTION)
        return {"description": text, "labels": self._labels(product.id, product.tags)}

    def of_table(
        self, table: Table, columns: Iterable[Column], signals: Mapping[str | None, list[Signal]]
    ) -> Body:
        rules = signals.get(None, ())
        return {
            "description": self._fitted(table.name, table.description, rules, LONGEST_DESCRIPTION),
            "labels": self._labels(table.name, table.tags),
            "columns": {
                c.name: self._of_column(table, c, signals.get(c.name, ())) for c in columns
            },
        }

    def _of_column(self, table: Table, column: Column, rules: Sequence[Signal]) -> str:
        asset = f"{table.name}.{column.name}"
        for tag in column.tags:
            why = f"its tag {tag.label} is withheld, since BigQuery has no labels on columns"
            self.skipped.append(Skipped(asset, why))
        return self._fitted(asset, column.description, rules, LONGEST_OF_A_COLUMN)

    def _fitted(self, asset: str, text: str | None, rules: Sequence[Signal], most: int) -> str:
        """The prose gives way before the governance facts do."""
        whole = governed(text, rules)
        if (excess := len(whole) - most) <= 0:
            return whole
        why = f"its description is cut to the {most:,} characters that BigQuery holds"
        self.skipped.append(Skipped(asset, why))
        kept = (text or "")[: -excess - 1]
        return governed(kept and f"{kept}…", rules)[:most]

    def _labels(self, asset: str, tags: Iterable[Tag]) -> dict[str, str]:
        holders: dict[str, str] = {}
        labels = dict(self._mark)
        for tag in tags:
            key = (TAG_PREFIX + simplified(tag.id))[:LONGEST]
            if (holder := holders.setdefault(key, tag.label)) != tag.label:
                why = f"its tag {tag.label} is left out, since {holder} has the label {key}"
                self.skipped.append(Skipped(asset, why))
                continue
            labels[key] = simplified(tag.parameter or "true")
            if key == TAG_PREFIX or not labels[key]:
                why = (
                    f"its tag {tag.label} is written as {key}: {labels[key]}, in a label's letters"
                )
                self.skipped.append(Skipped(asset, why))
        return labels
