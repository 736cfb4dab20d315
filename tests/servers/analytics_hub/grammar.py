"""GoogleSQL's lexical rules, and the one form of query that a view here may have."""

import re

from tests.servers.fake import Refusal

_TOKEN = re.compile(
    r"""\s+|(?:--|\#)[^\n]*|/\*.*?\*/
    |`(?P<name>(?:[^`\\\n\r]|\\.)+)`
    |'(?P<text>(?:[^'\\\n\r]|\\.)*)'
    |(?P<word>\w+|[.,;=()\[\]*])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES = dict(zip("abfnrtv\\?\"'`", "\a\b\f\n\r\t\v\\?\"'`", strict=True))
_QUERY = re.compile(r"SELECT (w\.)?n(,(w\.)?n)*FROM n\.n\.n(AS w)?")


def tokens(sql):
    """Each as its kind (`name`, `text` or `word`) and its value."""
    found, at = [], 0
    while at < len(sql):
        if not (match := _TOKEN.match(sql, at)):
            raise Refusal(400, f"Syntax error: illegal or unclosed input at {sql[at : at + 20]!r}")
        if kind := match.lastgroup:
            found.append((kind, re.sub(r"(?s)\\(u[0-9a-f]{4}|.)", _unescaped, match[kind])))
        at = match.end()
    return found


def _unescaped(match):
    if len(match[1]) > 1:
        return chr(int(match[1][1:], 16))
    if match[1] not in _ESCAPES:
        raise Refusal(400, f"Syntax error: illegal escape sequence {match[0]}")
    return _ESCAPES[match[1]]


def parse_query(sql):
    """The columns that it gives, and the table that it reads: None if it gives no rows."""
    found = tokens(sql)
    names = [value for kind, value in found if kind == "name"]
    words = [value for kind, value in found if kind == "word"]
    if words == ["SELECT", "NULL", "AS", "LIMIT", "0"] and len(names) == 1:
        return names, None
    if not _QUERY.fullmatch("".join(_shape(*token) for token in found)):
        raise Refusal(400, "Syntax error: expected one SELECT of named columns from one table")
    aliases = {word for word in words if _shape("word", word) == "w"}
    if aliases and (len(aliases) > 1 or "AS" not in words):
        raise Refusal(400, f"Unrecognized name: one of {sorted(aliases)}")
    return names[:-3], tuple(names[-3:])


def _shape(kind, value):
    if kind != "word":
        return kind[0]
    if value in ("SELECT", "FROM", "AS"):
        return f"{value} "
    return "w" if value.isidentifier() else value
