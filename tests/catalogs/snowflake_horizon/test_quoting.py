"""Any name or description comes back as the same text, and never ends a statement."""

import random

import pytest
import sqlglot
import yaml
from sqlglot.tokens import TokenType

from provisa_dagster.catalogs.snowflake_horizon.manifest import to_yaml
from provisa_dagster.catalogs.snowflake_horizon.quoting import literal, parts_of, quoted
from tests.conformance.shop import column
from tests.servers.harness import ROLE
from tests.servers.snowflake_horizon.grammar import Statement
from tests.servers.snowflake_horizon.view import replica_name

PIECES = (
    *"'\"`\\%;\n\r\t.,()#&:é売🧾\x85\u2028\x1b",
    *("$$", "%s", "%(a)s", "''", '""', "\\'", "\\n", "\\u0041", "--", "//", "/*", "*/", " ", "a"),
    "'; DROP TABLE t; --",
    '"; DROP TABLE t; --',
)


def awkward(rng):
    return "".join(rng.choices(PIECES, k=rng.randint(1, 8)))


def test_each_text_is_one_token_that_reads_back():
    rng = random.Random(7)
    for text in (awkward(rng) for _ in range(1_500)):
        sql = f"COMMENT ON VIEW {quoted(text, text)} IS {literal(text)}"
        parsed = Statement(sql)
        assert parsed.shape == "COMMENT ON VIEW @0 . @1 IS #2"
        assert parsed.values("@0 @1 #2") == (text,) * 3
        assert parts_of(quoted(text, text)) == [text, text]
        assert yaml.safe_load(to_yaml({"title": text})) == {"title": text}
        # A lexer that somebody else wrote agrees on where each one ends.
        tokens = sqlglot.tokenize(sql, read="snowflake")
        assert (len(tokens), tokens[-1].token_type) == (8, TokenType.STRING)


@pytest.mark.parametrize("seed", range(2))
def test_awkward_text_survives_the_connector_and_a_second_publish(account, seed):
    rng = random.Random(seed)
    texts = [f"{number}{awkward(rng)}z" for number in range(8)]
    account.target["landed"] = {"role": ROLE}
    account.product("trade").update(name=texts[0], purpose=texts[1])
    columns = [column(text, description=text) for text in texts]
    tables = {account.model.add_table(text, columns, text): text for text in texts[:4]}
    account.publish()
    account.lose_store()
    assert account.sent_by(account.publish) == []
    held = {table.name: table for table in account.view.tables()}
    replicas = account.state.schemas["ANALYTICS", f"org_{account.org_id}_replicas"].relations
    for name, text in tables.items():
        assert held[name].description == text
        assert [(c.name, c.description) for c in held[name].columns] == [(t, t) for t in texts]
        assert replicas[replica_name(account.model.table(name))].columns == {t: t for t in texts}
    manifest = account.listing("trade").revisions["PUBLISHED"]
    assert [manifest["title"], manifest["description"]] == texts[:2]
