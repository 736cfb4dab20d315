"""SQL text to sqlglot's tree: within bounds, and without ever repeating the text."""

import logging
from collections.abc import Iterable
from contextvars import ContextVar

from sqlglot import exp
from sqlglot.dialects.postgres import Postgres
from sqlglot.errors import ParseError, TokenError
from sqlglot.parsers.postgres import PostgresParser
from sqlglot.tokens import Token, TokenType

from provisa_dagster.lineage.limits import (
    MAX_NESTING,
    MAX_SQL_LENGTH,
    SPLIT_IT,
    Budget,
    Untraceable,
)

_DIALECT = Postgres()
_KEYWORD_FUNCTIONS = {
    "CAST", "EXTRACT", "JSON_OBJECT", "JSON_OBJECTAGG", "JSON_TABLE", "JSON_VALUE", "NORMALIZE",
    "OVERLAY", "POSITION", "SUBSTRING", "TRIM", "TRY_CAST", "XMLELEMENT", "XMLTABLE",
}  # fmt: skip
_NESTING = {
    TokenType.L_PAREN: 1,
    TokenType.L_BRACKET: 1,
    TokenType.CASE: 1,
    TokenType.R_PAREN: -1,
    TokenType.R_BRACKET: -1,
    TokenType.END: -1,
}
_SPARE_MOVES = 10_000
_MOVES_PER_TOKEN = 10
_STEPS_PER_MOVE = 8

# sqlglot's log messages quote the SQL. Only those logged during our own parse are dropped.
_parsing = ContextVar("parsing", default=False)
logging.getLogger("sqlglot").addFilter(lambda _record: not _parsing.get())


class _Parser(PostgresParser):
    # sqlglot rewrites the calls it knows into a form shared by all dialects, which renames them
    # and can drop arguments. With none known, each keeps the name and arguments as written.
    FUNCTIONS = {}  # noqa: RUF012
    FUNCTION_PARSERS = {  # noqa: RUF012
        name: parse
        for name, parse in PostgresParser.FUNCTION_PARSERS.items()
        if name in _KEYWORD_FUNCTIONS
    }
    # In f(doc -> 'key') the arrow is the JSON operator. PostgreSQL has no lambdas.
    LAMBDAS = {TokenType.FARROW: PostgresParser.LAMBDAS[TokenType.FARROW]}  # noqa: RUF012

    def __init__(self, allowed_moves: int) -> None:
        super().__init__(dialect=_DIALECT)
        self.moves = 0
        self._allowed_moves = allowed_moves

    def _advance(self, times: int = 1) -> None:
        # The parser backtracks, exponentially on some nested constructs.
        self.moves += 1
        if self.moves > self._allowed_moves:
            raise Untraceable(f"The SQL is nested too intricately to parse. {SPLIT_IT}")
        super()._advance(times)


def parse(sql: str, budget: Budget) -> exp.Expr:
    """The one statement or expression in `sql`."""
    if len(sql) > MAX_SQL_LENGTH:
        raise Untraceable(f"The SQL is longer than {MAX_SQL_LENGTH:,} characters. {SPLIT_IT}")
    budget.spend(len(sql))
    quiet = _parsing.set(True)
    try:
        statements = _statements(sql.removeprefix("\ufeff"), budget)
    finally:
        _parsing.reset(quiet)
    if len(statements) != 1:
        raise Untraceable(f"The SQL holds {len(statements)} statements. Write exactly one.")
    return statements[0]


def _statements(sql: str, budget: Budget) -> list[exp.Expr]:
    try:
        tokens = _DIALECT.tokenize(sql)
    except TokenError:
        raise Untraceable(
            "The SQL has an unclosed or malformed string, quoted name or comment. Correct it."
        ) from None
    _check_nesting(tokens)
    parser = _Parser(_SPARE_MOVES + _MOVES_PER_TOKEN * len(tokens))
    try:
        parsed = parser.parse(tokens, sql)
    except ParseError as error:
        first = error.errors[0] if error.errors else {}
        raise Untraceable(
            f"The SQL cannot be parsed{_at(first.get('line'), first.get('col'))}. "
            "Check that it is valid PostgreSQL, or write that part another way."
        ) from None
    budget.spend(parser.moves * _STEPS_PER_MOVE)
    return [node for node in parsed if node and not isinstance(node, exp.Semicolon)]


def _check_nesting(tokens: Iterable[Token]) -> None:
    depth = 0
    for token in tokens:
        depth += _NESTING.get(token.token_type, 0)
        if depth > MAX_NESTING:
            raise Untraceable(f"The SQL is nested more than {MAX_NESTING} deep. {SPLIT_IT}")


def place(node: exp.Expr) -> str:
    """Where a name or literal ends, as " near line 1, column 9", or nothing if unknown."""
    return _at(node.meta.get("line"), node.meta.get("col"))


def _at(line: int | None, column: int | None) -> str:
    return f" near line {line}, column {column}" if line else ""
