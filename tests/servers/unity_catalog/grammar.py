"""Reads Databricks SQL by its lexical rules, with nothing taken from the provider."""

import re

_TOKEN = re.compile(
    r"\s*(?:`(?P<name>(?:[^`]|``)*)`|'(?P<text>(?:[^'\\]|\\.)*)'|(?P<word>\w+)|(?P<sign>[(),.=]))",
    re.DOTALL | re.ASCII,
)
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|.)|\$\{?\w+\}?", re.DOTALL)
_ESCAPED = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a"}


class SqlError(Exception):
    def __init__(self, condition, message):
        super().__init__(f"[{condition}] {message}")


def _unescaped(found):
    if found[1] is None:
        return ""  # a variable that is not set
    if len(found[1]) > 1:
        return chr(int(found[1][1:], 16))
    return found[0] if found[1] in "%_" else _ESCAPED.get(found[1], found[1])


class Statement:
    """A cursor over one statement. A semicolon or a comment outside quotes is a syntax error."""

    def __init__(self, source):
        self._source = source = source.strip()
        self._tokens, self._at = [], 0
        position = 0
        while position < len(source):
            if not (found := _TOKEN.match(source, position)):
                raise SqlError("PARSE_SYNTAX_ERROR", f"at {source[position : position + 20]!r}")
            self._tokens.append((found.lastgroup, found[found.lastgroup], position))
            position = found.end()

    def takes(self, phrase):
        words = phrase.split()
        ahead = self._tokens[self._at : self._at + len(words)]
        if [text.upper() for kind, text, _ in ahead if kind in ("word", "sign")] != words:
            return False
        self._at += len(words)
        return True

    def expect(self, phrase):
        if not self.takes(phrase):
            self.fail(phrase)

    def fail(self, wanted):
        raise SqlError("PARSE_SYNTAX_ERROR", f"expected {wanted} at {self.rest()[:40]!r}")

    def _next(self, *kinds):
        if self._at < len(self._tokens) and self._tokens[self._at][0] in kinds:
            self._at += 1
            return self._tokens[self._at - 1][1]
        return None

    def name(self):
        return (self._next("name", "word") or self.fail("a name")).replace("``", "`")

    def path(self):
        parts = [self.name()]
        while self.takes("."):
            parts.append(self.name())
        return tuple(parts)

    def text(self):
        """Strings side by side are joined, so a doubled quote is lost."""
        parts = list(iter(lambda: self._next("text"), None)) or self.fail("a string")
        return "".join(_ESCAPE.sub(_unescaped, part) for part in parts)

    def several(self, read, separator=","):
        found = [read()]
        while self.takes(separator):
            found.append(read())
        return found

    def bracketed(self, read):
        self.expect("(")
        found = self.several(read)
        self.expect(")")
        return found

    def pair(self, read_key=None):
        key = (read_key or self.text)()
        self.expect("=")
        return key, self.text()

    def comment(self):
        return self.text() if self.takes("COMMENT") else None

    def rest(self):
        more = self._at < len(self._tokens)
        return self._source[self._tokens[self._at][2] :].strip() if more else ""

    def end(self):
        if self.rest():
            self.fail("the end")
