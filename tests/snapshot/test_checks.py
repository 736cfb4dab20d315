import pytest

from tests.snapshot.models import hidden, masked, printed, results, row_rule, table, view

TABLES = (
    table("t", "a", "b", masked("card"), hidden("secret_pay")),
    table("lookup", "code", hidden("secret_code")),
    table("secret_list", "code", product=False),
)


def soda(*checks, **more):
    return results({"dataset": "provisa/sales/t", "checks": list(checks), **more})


def gx(kwargs):
    suite = {"expectations": [{"type": "expect_it", "kwargs": kwargs}]}
    return results({"meta": {"dataset": "provisa/sales/t"}, **suite}, source="gx")


@pytest.mark.parametrize(
    "contract",
    [
        soda({"row_count": {"threshold": {"must_be_greater_than": 0}}}),
        soda({"duplicate": {"columns": ["a", "b"]}}),
        soda({"failed_rows": {"expression": "a > b"}}),
        soda({"failed_rows": {"query": "SELECT a FROM t JOIN lookup ON code = b"}}),
        gx({"column": "a", "value_set": ["x", "y"]}),
        gx({"column_A": "a", "column_B": "b"}),
        gx({"unexpected_rows_query": "SELECT a FROM {batch} WHERE b < 0"}),
    ],
)
def test_a_body_that_names_only_clear_columns_is_published(build, contract):
    [check] = build(*TABLES, contract).snapshot.checks
    assert check.body


@pytest.mark.parametrize(
    "contract",
    [
        soda({"duplicate": {"columns": ["a", "secret_pay"]}}),
        soda({"freshness": {"column": "secret_unknown"}}),
        soda({"row_count": {"name": "Rows with a Secret Pay"}}),
        soda({"row_count": {"attributes": {"SECRET_LIST": 1}}}),
        soda({"row_count": {"unheard_of": "lookup.secret_code > 0"}}),
        soda({"row_count": {"filter": "card = '4111'"}}),
        soda({"row_count": {"must_be": 4}}, filter="secret_pay > 0"),
        soda({"failed_rows": {"expression": "a > 0 /* unlike secret_pay */"}}),
        soda({"failed_rows": {"expression": "a IN (SELECT code FROM secret_list)"}}),
        soda({"failed_rows": {"query": "SELECT * FROM t"}}),
        soda({"failed_rows": {"query": "SELECT 1 FROM (SELECT secret_code FROM lookup) AS q"}}),
        soda({"failed_rows": {"query": "SELECT 1 FROM secret_elsewhere"}}),
        soda({"failed_rows": {"query": "secret ( nonsense"}}),
        soda({"invalid": {"valid_reference_data": {"dataset": "secret/x/y", "column": "a"}}}),
        soda({"missing_count(secret_pay) = 0": {}}),
        gx({"column": "card", "value_set": ["4111"]}),
        gx({"column_list": ["a", "secret_pay"]}),
        gx({"column": "a", "row_condition": 'col("secret_pay") > 1'}),
    ],
)
def test_any_other_check_is_published_as_its_type_alone(build, contract):
    scoped = build(*TABLES, contract)
    [check] = scoped.snapshot.checks
    assert check.body is None
    assert "secret" not in printed(scoped).lower()


def test_a_check_on_a_withheld_column_is_withheld(build):
    assert build(*TABLES, gx({"column": "secret_pay"})).snapshot.checks == ()


@pytest.mark.parametrize("role", ["reader", "boss"])
def test_a_row_rule_for_any_role_withholds_the_body(build, role):
    rules = [row_rule(role, table_id="t")]
    [check] = build(*TABLES, gx({"column": "a"}), rls_rules=rules).snapshot.checks
    assert check.body is None


def test_values_of_a_view_column_made_from_a_masked_one_are_withheld(build):
    tables = table("base", masked("card")), view("t", "SELECT card AS a FROM base", "a")
    [check] = build(*tables, gx({"column": "a", "value_set": ["4111"]})).snapshot.checks
    assert check.body is None


def test_a_results_table_is_named_only_to_a_role_that_reads_it(build):
    contract = {"dataset": "provisa/sales/t", "checks": [{"row_count": {}}, {"row_count": {}}]}
    tables = (*TABLES, results(contract, visible_to=["boss"]))
    assert "scans" not in printed(build(*tables))
    first, second = build(*tables, role="boss").snapshot.checks
    assert first.results_table == "soda.s.scans_soda_dq"
    assert first.id != second.id


def test_a_results_table_is_withheld_with_the_table_it_is_about(build):
    scoped = build(table("t", hidden("a")), soda({"row_count": {}}))
    assert not scoped.snapshot.tables
    assert scoped.withheld_tables_by_cause()["names something withheld"] == 1
