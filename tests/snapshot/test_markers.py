import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.snapshot.document import snapshot_document
from provisa_dagster.snapshot.prose import prose_warnings
from tests.make_model import READER, make_model
from tests.snapshot.models import TODAY, printed


def unmarked(things, key):
    return [thing for thing in things if "canary" not in thing[key].lower()]


def names(fields, parts):
    return {each["name"]: names(each.get(parts, ()), parts) for each in fields}


def unmarked_names(fields):
    return {
        each["name"]: unmarked_names(each.get("object_fields") or each.get("fields", ()))
        for each in unmarked(fields, "name")
    }


@pytest.mark.parametrize(("tables", "seed"), [(10, 1), (60, 2), (60, 3), (120, 4), (320, 5)])
def test_exactly_what_has_no_marker_is_published(load_text, tables, seed):
    written = make_model(tables, seed)
    model = load_text(json.dumps(written))
    scoped = build_snapshot(model, READER, today=TODAY)
    assert "canary" not in printed(scoped).lower()
    assert scoped.warnings == ()
    assert prose_warnings(model, scoped) == []

    document = snapshot_document(scoped.snapshot)
    assert json.loads(printed(scoped)) == document
    assert {t["table"]: names(t["columns"], "parts") for t in document["tables"]} == {
        t["table"]: unmarked_names(t["columns"]) for t in unmarked(written["tables"], "table")
    }
    for kind, written_kind, key in (
        ("relationships", "relationships", "id"),
        ("terms", "glossary_terms", "name"),
    ):
        wanted = unmarked(written[written_kind], key)
        assert [each[key] for each in document[kind]] == [each[key] for each in wanted]
    assert [c.body for c in scoped.snapshot.checks if c.body is not None] == [
        c.body for c in model.checks if "canary" not in str(c.body).lower()
    ]
    assert {edge.target.table for edge in scoped.snapshot.lineage} == {
        table.name for table in scoped.snapshot.tables if table.kind == "view"
    }


@pytest.mark.parametrize("role", [READER, "support_agent", "finance_analyst", "org_admin"])
@pytest.mark.parametrize("domains", [["*"], ["sales"], ["treasury", "people"]])
def test_every_name_points_into_the_snapshot(load_text, role, domains):
    model = load_text(json.dumps(make_model(140, 6)))
    s = build_snapshot(model, role, domains, today=TODAY).snapshot
    columns = {(t.name, c) for t in s.tables for c in (None, *(c.name for c in t.columns))}
    assert columns
    assert columns >= {
        *((end.table, end.column) for e in s.lineage for end in (e.source, e.target)),
        *((r.source, c) for r in s.relationships for c in r.source_columns),
        *((r.target, c) for r in s.relationships for c in r.target_columns),
        *((each.table, each.column) for each in (*s.signals, *s.checks)),
        *((c.results_table, None) for c in s.checks if c.results_table),
        *((each.table, each.column) for term in s.terms for each in term.columns),
        *((member, None) for product in s.products for member in product.members),
    }
    assert s.domain_named.keys() >= {
        *(each.domain for each in (*s.tables, *s.products)),
        *(d.parent for d in s.domains if d.parent),
        *(d for term in s.terms for d in term.domains),
    }
    assert s.source_named.keys() == {table.source for table in s.tables}
    assert {r.to for term in s.terms for r in term.relations} <= {term.name for term in s.terms}


SCRIPT = """
import datetime, sys
from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.snapshot.document import snapshot_json
from provisa_dagster.sources.open import open_source
scoped = build_snapshot(open_source(sys.argv[1]).load(), "steward", today=datetime.date.today())
print(snapshot_json(scoped.snapshot), scoped.withheld, "sqlglot" in sys.modules)
"""


def built_in_a_new_process(path, written, hash_seed="0"):
    path.write_text(json.dumps(written))
    return subprocess.check_output(
        [sys.executable, "-c", SCRIPT, path],
        env={**os.environ, "PYTHONHASHSEED": hash_seed},
        cwd=Path(__file__).parents[2],
    )


def test_the_output_does_not_depend_on_hash_order(tmp_path):
    outputs = {built_in_a_new_process(tmp_path / "m.json", make_model(60, 7), s) for s in "12"}
    assert len(outputs) == 1


def test_a_model_without_sql_does_not_import_the_sql_parser(tmp_path):
    written = make_model(10, 1) | {"relationships": []}
    written["tables"] = written["tables"][:9]
    assert built_in_a_new_process(tmp_path / "m.json", written).split()[-1] == b"False"
