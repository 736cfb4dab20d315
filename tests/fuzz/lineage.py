"""Mutated and spliced SQL: no crash, no literal in what comes out, and no invented column."""

import re

from tests.lineage.constructs import CONSTRUCTS
from tests.lineage.tracing import TABLES, run

_QUERIES = [re.findall(r"""'[^']*'|"[^"]*"|\w+|\S""", sql) for _, sql, _, _ in CONSTRUCTS]
_DECLARED = {(table, column) for table, columns in TABLES.items() for column in columns}
_LITERALS = ("'canary'", "E'canary'", "$$canary$$")


def attempt(rng, folder):
    words = list(rng.choice(_QUERIES))
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, other = rng.randrange(len(words) + 1), rng.choice(_QUERIES)
        start = rng.randrange(len(other))
        repeated = words[at : at + rng.randint(1, 6)] * rng.choice([2, 2, 2, 300])
        spliced = other[start : start + rng.choice([1, 1, 5])]
        insertions = [[], [rng.choice(_LITERALS)], spliced, ["(", *other, ")"], repeated]
        words[at : at + rng.randint(0, 1)] = rng.choice(insertions)
    sql = " ".join(words).replace(": :", "::")
    result = run(sql)
    origins = [origin for found in result.outputs.values() for origin in found]
    used = {(origin.table, origin.column) for origin in origins} | result.influences
    assert used <= _DECLARED, sql
    assert {table for table, _ in used} <= result.tables, sql
    assert all(re.fullmatch(r"\w+", name) for o in origins for name in o.transforms), sql
    assert "canary" not in repr(result).lower(), sql
    return not result.problems
