"""sqlglot's PostgreSQL parser, bounded, and made to keep what lineage needs."""

from typing import Any

from sqlglot import exp
from sqlglot.dialects.postgres import Postgres
from sqlglot.parsers.postgres import PostgresParser
from sqlglot.tokenizer_core import Token, TokenType

from provisa_dagster.lineage.limits import SPLIT_IT, Untraceable

_DIALECT = Postgres()
# sqlglot reserves these for other dialects or statements. In a PostgreSQL query they are names.
_PLAIN_WORDS = {
    TokenType.ALTER, TokenType.ANTI, TokenType.ASOF, TokenType.DESCRIBE, TokenType.DROP,
    TokenType.GLOB, TokenType.INSERT, TokenType.LOCK, TokenType.REVOKE,
    TokenType.RLIKE, TokenType.ROLLBACK, TokenType.SEMI, TokenType.UNCACHE, TokenType.XOR,
}  # fmt: skip
# These three are keywords only as a type, or before an argument.
_MAYBE_NAMES = _PLAIN_WORDS | {TokenType.CUBE, TokenType.INTERVAL, TokenType.ROLLUP}
_STRINGS = {TokenType.BYTE_STRING, *PostgresParser.STRING_PARSERS}
_ARGUMENT_STARTS = {TokenType.L_PAREN, TokenType.NUMBER, *_STRINGS}
_LONE_COLUMN = {
    (TokenType.VAR, TokenType.DOT, TokenType.VAR, end)
    for end in (TokenType.ALIAS, TokenType.COMMA, TokenType.R_PAREN)
}
_INTERVAL_UNITS = {
    unit + plural
    for unit in ("YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND")
    for plural in ("", "S")
}
_KEYWORD_FUNCTIONS = {
    "CAST", "EXTRACT", "JSON_OBJECT", "JSON_OBJECTAGG", "JSON_TABLE", "JSON_VALUE", "NORMALIZE",
    "OVERLAY", "POSITION", "SUBSTRING", "TRIM", "TRY_CAST", "XMLELEMENT", "XMLTABLE",
}  # fmt: skip


class _Tokenizer(Postgres.Tokenizer):
    COMMANDS = set()  # noqa: RUF012  (sqlglot scans the rest of the text again for each one)


def tokenize(sql: str) -> list[Token]:
    """Strings lose their text here, so that no later step can repeat one. Metric names stay."""
    tokens = _Tokenizer(_DIALECT).tokenize(sql)
    for n, token in enumerate(tokens[1:], 1):
        if token.token_type in _MAYBE_NAMES and _is_name(*tokens[n - 1 : n + 2]):
            token.token_type = TokenType.VAR
        elif token.token_type in _STRINGS:
            opening = [earlier.text.lower() for earlier in tokens[max(n - 2, 0) : n]]
            if tokens[n - 1].token_type == TokenType.DOT:
                raise Untraceable("A text follows a dot. Put a name in double quotes.")
            token.text = token.text if opening == ["metric", "("] else "?"
        elif token.token_type == TokenType.PIPE_GT:
            raise Untraceable("PostgreSQL has no |> operator. Write a subquery or a CTE.")
    return tokens


def _is_name(before: Token, word: Token, after: Token | None = None) -> bool:
    if word.token_type in _PLAIN_WORDS:
        return word.text.isidentifier()
    is_type = before.token_type in (TokenType.DCOLON, TokenType.ALIAS)
    return not is_type and (after is None or after.token_type not in _ARGUMENT_STARTS)


class ViewParser(PostgresParser):
    # sqlglot rewrites the calls it knows into a form shared by all dialects, which renames them
    # and can drop arguments. With none known, each keeps the name and arguments as written.
    FUNCTIONS = {}  # noqa: RUF012
    FUNCTION_PARSERS = {  # noqa: RUF012
        name: parse
        for name, parse in PostgresParser.FUNCTION_PARSERS.items()
        if name in _KEYWORD_FUNCTIONS
    }
    NO_PAREN_FUNCTION_PARSERS = {  # noqa: RUF012
        name: PostgresParser.NO_PAREN_FUNCTION_PARSERS[name] for name in ("ANY", "CASE", "VARIADIC")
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
            raise Untraceable(f"The SQL is too intricate to parse. {SPLIT_IT}")
        super()._advance(times)

    def _parse_disjunction(self) -> exp.Expr | None:
        """Most expressions are a lone `t.column`, which need not pass every level of precedence."""
        ahead = self._tokens[self._index : self._index + 4]
        if tuple([token.token_type for token in ahead]) in _LONE_COLUMN:
            return self._parse_column()
        return super()._parse_disjunction()

    def _parse_interval_span(
        self, this: exp.Expr, parse_function_unit: bool = True
    ) -> exp.Interval:
        """sqlglot takes any word after the string for a unit, even an alias."""
        if self._match_texts(_INTERVAL_UNITS) and self._match_text_seq("TO"):
            self._match_texts(_INTERVAL_UNITS)
        return exp.Interval(this=this)

    def _parse_join(self, *args: Any, **kwargs: Any) -> exp.Join | None:
        """Adds `USING (...) AS name`, kept as the join's alias."""
        join = super()._parse_join(*args, **kwargs)
        if join and join.args.get("using") and self._match(TokenType.ALIAS):
            join.set("alias", self._parse_id_var())
        return join

    def _parse_cte(self) -> Any:
        """Adds SEARCH and CYCLE. `tracking` pairs each column they add with the keys it follows."""
        cte = super()._parse_cte()
        tracking: list[tuple[exp.Expr | None, list[exp.Expr]]] = []
        while cte and self._match_texts(("SEARCH", "CYCLE")):
            if self._prev.text.upper() == "SEARCH":
                self._match_texts(("BREADTH", "DEPTH"))
                self._match_text_seq("FIRST", "BY")
            keys = self._parse_csv(self._parse_id_var)
            self._match(TokenType.SET)
            tracking.append((self._parse_id_var(), keys))
            for word in ("TO", "DEFAULT"):
                if self._match_text_seq(word):
                    self._parse_type()
            if self._match(TokenType.USING):
                tracking.append((self._parse_id_var(), keys))
            cte.meta["tracking"] = tracking
        return cte
