import pytest

from provisa_dagster.lineage.trace import match_column, trace
from tests.lineage.tracing import run, summary


@pytest.mark.parametrize(
    ("name", "found"),
    [("Email", "Email"), ("email", "email"), ("EMAIL", None), ("name", "Name"), ("nome", None)],
)
def test_match_column(name, found):
    assert match_column(name, ["Name", "Email", "email"]) == found


def test_origins_have_the_declared_spelling_and_outputs_the_written_one():
    result = run('SELECT PersonId, p."NAME" FROM (SELECT * FROM crm.people) P')
    assert summary(result) == "personid=crm.People.PersonId NAME=crm.People.Name"


def test_table_names_are_folded_and_ctes_are_not_looked_up():
    asked = []
    trace(
        'WITH t AS (TABLE One) SELECT 1 FROM t, S."Two", "C".s.ÄB',
        lambda parts: asked.append(parts) or [],
    )
    assert asked == [("one",), ("s", "Two"), ("C", "s", "Äb")]


def test_a_column_may_be_qualified_more_fully_than_its_table():
    assert summary(run("SELECT crm.people.name FROM people")) == "name=crm.People.Name"


def test_tables_include_those_that_give_no_output():
    result = run("WITH t AS (TABLE c) SELECT x FROM a WHERE EXISTS (SELECT 1 FROM b)")
    assert result.tables == {"a", "b", "c"}


def test_a_byte_order_mark_and_crlf_change_nothing():
    assert run("\ufeffSELECT x -- note\r\nFROM a;;\r\n") == run("SELECT x FROM a")
