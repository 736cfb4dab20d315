import pytest

from provisa_dagster.names.terms import column_term


@pytest.mark.parametrize(
    ("table", "column", "term"),
    [
        ("orders", "cust_id", "customer"),
        ("orders", "id", "order"),
        ("orders", "txnRefCd", "transaction"),
        ("orders", "Ship-To/Addr (old)", "ship to address old"),
        ("orders", "approved_by", "approved"),
        ("orders", "ref", "reference"),
        ("staff", "DOB", "date of birth"),
        ("schedules", "location", "schedule location"),
        ("scheduleByEmployee", "status", "schedule status"),
        ("categories", "nm", "category name"),
        ("addresses", "created_at", "address created at"),
        ("order_statuses", "code", "order status"),
        ("species", "name", "species name"),
    ],
)
def test_the_term_that_a_column_derives(table, column, term):
    assert column_term(column, table) == term
