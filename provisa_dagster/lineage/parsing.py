"""SQL text to sqlglot's tree: within bounds, and without ever repeating the text."""

import logging
from collections.abc import Iterable
from contextvars import ContextVar
from itertools import groupby
from typing import NoReturn

from sqlglot import exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from provisa_dagster.lineage.grammar import ViewParser, tokenize
from provisa_dagster.lineage.limits import (
    MAX_NESTING,
    MAX_SQL_LENGTH,
    MAX_STEPS,
    SPLIT_IT,
    TOO_DEEP,
    Budget,
    Untraceable,
)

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
_STEPS_PER_MOVE = 12
_MAX_MOVES = MAX_STEPS // _STEPS_PER_MOVE

# sqlglot's log messages quote the SQL. Only those logged during our own parse are dropped.
_parsing = ContextVar("parsing", default=False)
logging.getLogger("sqlglot").addFilter(lambda _record: not _parsing.get())


def parse(sql: str, budget: Budget) -> exp.Expr:
    """The one statement or expression in `sql`."""
    if len(sql) > MAX_SQL_LENGTH:
        raise Untraceable(f"The SQL is longer than {MAX_SQL_LENGTH:,} characters. {SPLIT_IT}")
    budget.spend(len(sql))
    quiet = _parsing.set(True)
    try:
        sql = sql.removeprefix("\ufeff")
        return _tree(sql, _statement(sql), budget)
    finally:
        _parsing.reset(quiet)


def _statement(sql: str) -> list[Token]:
    try:
        tokens = tokenize(sql)
    except TokenError:
        raise Untraceable(
            "The SQL has an unclosed or malformed string, quoted name or comment. Correct it."
        ) from None
    runs = groupby(tokens, lambda token: token.token_type == TokenType.SEMICOLON)
    statements = [list(run) for is_separator, run in runs if not is_separator]
    if len(statements) != 1:
        raise Untraceable(f"The SQL holds {len(statements)} statements. Write exactly one.")
    _check_nesting(statements[0])
    return statements[0]


def _tree(sql: str, tokens: list[Token], budget: Budget) -> exp.Expr:
    parser = ViewParser(min(_SPARE_MOVES + _MOVES_PER_TOKEN * len(tokens), _MAX_MOVES))
    try:
        return next(iter(parser.parse(tokens, sql)), None) or _refuse_syntax("")
    except ParseError as error:
        if isinstance(error.__cause__, RecursionError):
            raise Untraceable(TOO_DEEP) from None
        first = error.errors[0] if error.errors else {}
        _refuse_syntax(_at(first.get("line"), first.get("col")))
    finally:
        budget.spend(parser.moves * _STEPS_PER_MOVE)


def _refuse_syntax(where: str) -> NoReturn:
    raise Untraceable(
        f"The SQL cannot be parsed{where}. "
        "Check that it is valid PostgreSQL, or write that part another way."
    ) from None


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
