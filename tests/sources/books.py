"""A small model as a workbook, and ways to edit it as a steward would."""

from functools import cache
from io import BytesIO

import openpyxl
import pytest

from provisa_dagster.problems import BadInput
from provisa_dagster.sources.open import open_source
from provisa_dagster.sources.portable import typed
from provisa_dagster.sources.workbook.writer import to_workbook
from tests.model.shop import column, shop, table

MASKS = [{"to": ["senior"]}, {"to": ["*"], "mask": {"type": "constant", "value": "x"}}]
PARTS = [{"name": "phone"}, {"name": "ssn", "visible_to": ["auditor"]}]


def small_model():
    orders = table(
        "orders",
        column("id", [], is_primary_key=True),
        column("total", ["clerk", "auditor"], description="=SUM(A1:A9)", masks=MASKS),
        column("contact", object_fields=PARTS),
        product_id="trade",
        cache_ttl=300,
        draft=False,
    )
    return shop(
        tables=[orders, table("returns", draft=True), table("refunds", draft=True)],
        data_products=[{"id": "trade", "domain_id": "sales", "name": "Trade", "version": "1.10"}],
        members=[{"id": "desk", "roles": ["clerk"], "expires_on": "2030-01-31"}],
        rls_rules=[{"role_id": "clerk", "table_id": "orders", "filter": "total > 0"}],
        naming={"use_domains": True},
    )


def source_of(content):
    return open_source("model.xlsx", read=lambda _path: content)


@cache
def _small_book():
    """Without its empty sheets, which take most of the time of each test."""
    book = Book(small_model())
    for sheet in book.sheets.worksheets:
        if sheet.max_row == 1:
            book.sheets.remove(sheet)
    return book.content()


class Book:
    def __init__(self, data=None):
        self.sheets = openpyxl.load_workbook(BytesIO(to_workbook(data) if data else _small_book()))

    def __getitem__(self, name):
        return self.sheets[name]

    def cell(self, sheet, header, row=2):
        (found,) = (each for each in self[sheet][1] if each.value == header)
        return self[sheet].cell(row, found.column)

    def content(self):
        self.sheets.save(saved := BytesIO())
        return saved.getvalue()

    def data(self):
        return typed(source_of(self.content()).document().data)

    def model(self):
        return source_of(self.content()).load()

    def problem(self):
        with pytest.raises(BadInput) as refusal:
            self.model()
        (problem,) = refusal.value.problems
        return str(problem)
