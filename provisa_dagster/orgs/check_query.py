"""A custom test's SQL must be exactly one query that only reads."""

import re

from sqlglot import exp
from sqlglot.dialects.postgres import Postgres
from sqlglot.errors import SqlglotError
from sqlglot.parsers.postgres import PostgresParser

from provisa_dagster.lineage.grammar import ViewParser
from provisa_dagster.lineage.limits import Budget, Untraceable
from provisa_dagster.lineage.parsing import parse

_NOT_A_QUERY = "must be one SELECT that neither writes nor locks"
_WRITES = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Lock)
# A read-only transaction lets these act on the server, read its files, or run SQL given as text.
_REACHES_OUT = re.compile(
    r"pg_(?!typeof$|input_is_valid$|column_size$).*|dblink.*|lo_(im|ex)port|set_config|nextval"
    r"|setval|.*_to_xml.*|ts_stat|ts_rewrite|crosstab\d?|connectby",
    re.IGNORECASE,
)


class _CallsAsWritten(PostgresParser):
    FUNCTIONS = ViewParser.FUNCTIONS
    FUNCTION_PARSERS = ViewParser.FUNCTION_PARSERS
    LAMBDAS = ViewParser.LAMBDAS


def parse_query(sql: str) -> exp.Query:
    """Raises `ValueError`, which never repeats the SQL."""
    try:
        # That parser is bounded and takes one statement only, but drops the text of strings.
        if not isinstance(parse(sql, Budget()), exp.Query):
            raise ValueError(_NOT_A_QUERY)
        dialect = Postgres()
        trees = _CallsAsWritten(dialect=dialect).parse(dialect.tokenize(sql), sql)
        query = next(filter(None, trees))
    except SqlglotError:
        raise ValueError(f"{_NOT_A_QUERY}; quote any name that is also a keyword") from None
    except Untraceable as error:
        raise ValueError(str(error)) from None
    if not isinstance(query, exp.Query) or query.find(*_WRITES):
        raise ValueError(_NOT_A_QUERY)
    # Only where a plain string ends is certain to be read alike by us and by the database.
    if query.find(exp.ByteString, exp.UnicodeString):
        raise ValueError("must hold no E'...' or U&'...' string; write it as a plain string")
    calls = [each.name for each in query.find_all(exp.Anonymous)]
    # PostgreSQL also calls a function of one argument when it is written as (argument).name.
    calls += [each.name for each in query.find_all(exp.Dot)]
    if name := next(filter(_REACHES_OUT.fullmatch, calls), None):
        raise ValueError(f"may not call {name}, which can do more than read the tables")
    return query
