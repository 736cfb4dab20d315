"""Reads Snowflake's SQL by its own lexical rules, and shares no code with what writes it."""

import re

_TOKEN = re.compile(
    r"""\s+ | /\*.*?\*/ | (?:--|//)[^\n]*
    | "(?P<name>(?:[^"]|"")*)" | '(?P<text>(?:[^'\\]|''|\\.)*)' | \$\$(?P<raw>.*?)\$\$
    | (?P<word>[A-Za-z_][A-Za-z0-9_$]*) | (?P<sign>[(),.=*;])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"''|\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|\\[0-7]{3}|\\.", re.DOTALL)
_SHORT_ESCAPES = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "0": "\0"}
_ID = r"(?:@\d+|\w+)"
_PARTS = {
    "id": _ID,
    "name": rf"{_ID}(?: \. {_ID}){{0,2}}",
    "ids": rf"{_ID}(?: , {_ID})*",
    "text": r"#\d+",
    "any": ".*?",
}


class SqlError(Exception):
    def __init__(self, message, code=1003):
        super().__init__(f"SQL compilation error:\n{message}")
        self.code = code


def absent(kind, name):
    return SqlError(f"{kind} '{'.'.join(name)}' does not exist or not authorized.", 2003)


class Statement:
    """`shape` is its tokens in capitals, with `@n` for a quoted name and `#n` for a text."""

    def __init__(self, sql):
        self.sql = sql
        self._values = []
        tokens, position = [], 0
        while position < len(sql):
            token = _TOKEN.match(sql, position)
            if token is None:
                raise SqlError(f"syntax error at position {position}")
            position = token.end()
            if token.lastgroup:
                tokens.append(self._shape_of(token.lastgroup, token[token.lastgroup]))
        if ";" in tokens[:-1]:
            raise SqlError("Actual statement count did not match the desired statement count 1.", 8)
        self.shape = " ".join(tokens).removesuffix(" ;")

    def _shape_of(self, kind, written):
        if kind in ("word", "sign"):
            return written.upper()
        if kind == "name":
            written = written.replace('""', '"')
            if not 0 < len(written) <= 255:
                raise SqlError("an identifier must have 1 to 255 characters")
        elif kind == "text":
            written = _ESCAPE.sub(_unescaped, written)
        self._values.append(written)
        return f"{'@' if kind == 'name' else '#'}{len(self._values) - 1}"

    def value(self, token):
        return self._values[int(token[1:])] if token[0] in "@#" else token

    def values(self, shape):
        return tuple(self.value(token) for token in shape.split() if token not in ",.")


def _unescaped(match):
    written = match[0]
    if len(written) == 2:
        return _SHORT_ESCAPES.get(written[1], written[1])
    return chr(int(written[2:], 16) if written[1] in "ux" else int(written[1:], 8))


def statement(pattern):
    """Serve the statements of this shape. Each `<part:type>` arrives as an argument.

    An `id` or a `text` is a string, a `name` or `ids` a tuple, and anything else still a shape.
    """
    types = dict(re.findall(r"(?<!\?P)<(\w+):(\w+)>", pattern))
    expression = re.sub(r"<(\w+):(\w+)>", lambda m: f"(?P<{m[1]}>{_PARTS[m[2]]})", pattern)

    def register(handler):
        handler.shape = (re.compile(expression), types)
        return handler

    return register


def dispatch(handlers, parsed):
    for handler in handlers:
        expression, types = handler.shape
        if match := expression.fullmatch(parsed.shape):
            readers = {"id": parsed.value, "text": parsed.value}
            readers |= {"name": parsed.values, "ids": parsed.values}
            given = {
                part: readers.get(types.get(part), str)(shape)
                for part, shape in match.groupdict().items()
                if shape is not None
            }
            return handler(parsed, **given) or []
    raise SqlError("syntax error: not a statement that this account knows")


def matching(rows, pattern):
    """SHOW ... LIKE ignores case, and takes `_` and `%` for wildcards."""
    wild = "".join({"%": ".*", "_": "."}.get(each) or re.escape(each) for each in pattern or "%")
    return [row for row in rows if re.fullmatch(wild, row["name"], re.IGNORECASE | re.DOTALL)]


def shown(name):
    """As SHOW prints a qualified name."""
    return ".".join(
        part if re.fullmatch(r"[A-Z_][A-Z0-9_$]*", part) else '"' + part.replace('"', '""') + '"'
        for part in name
    )
