import json

import pytest

from provisa_dagster.sources.file import tree
from tests.model.shop import ORDERS, as_yaml, load_text, problems_in, shop, table

MODEL = shop(tables=[table("orders", description="Café 🛒\u2028 a/b", draft=False, cache_ttl=60)])
YAML = as_yaml(MODEL)
LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
STACKED = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.yaml", YAML.encode("utf-8-sig")),
        ("m.yaml", YAML.encode("utf-16")),
        ("m.yaml", YAML.replace("\n", "\r\n")),
        ("m.yaml", f"---\n{YAML}---\n"),
        ("m.yaml", YAML.replace("draft: false", "draft: No")),
        ("m.json", json.dumps(MODEL, indent="\t")),
        ("m.json", json.dumps(MODEL, ensure_ascii=False).encode("utf-16")),
        ("m.json", json.dumps(MODEL).replace("/", "\\/").encode("utf-8-sig")),
        ("m.yaml", json.dumps(MODEL)),
        ("m.json", json.dumps(MODEL).replace("60", "60.0")),
    ],
    ids=range(10),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name, content):
    assert load_text(content, name).tables == load_text(YAML).tables


def test_anchors_and_merge_keys():
    rest = as_yaml({key: value for key, value in shop().items() if key != "tables"})
    text = f"""x-first: &first {{source_id: erp, schema: public}}
x-second: &second {{schema: other, domain_id: sales, table: other}}
x-columns: &columns [{{name: id, visible_to: [clerk]}}]
{rest}tables:
- {{table: orders, <<: [*first, *second], columns: *columns}}
"""
    assert load_text(text).tables[ORDERS].columns[0].visible_to == ("clerk",)
    [problem] = problems_in(text.replace("domain_id: sales, table", "domain_id: hr, table"))
    assert problem.place.line == 2


@pytest.mark.parametrize(
    ("name", "content", "line", "says"),
    [
        ("m.yaml", "", 1, "empty"),
        ("m.json", "\n", 1, "empty"),
        ("m.yaml", "# nothing yet\n", 1, "empty"),
        ("m.yaml", "- hunter2\n", 1, "not a mapping"),
        ("m.yaml", "a: 1\npassword: hunter2: x\n", 2, "Broken YAML"),
        ("m.yaml", 'a: 1\npassword: "hunter2', 2, "Broken YAML"),
        ("m.yaml", "a: 1\npassword: *hunter2\n", 2, "in quotes"),
        ("m.yaml", "a: 1\npassword: !hunter2 x\n", 2, "in quotes"),
        ("m.yaml", "a: 1\npassword: {{hunter2}}\n", 2, "in quotes"),
        ("m.yaml", "a: &a [*a]\n", 1, "anchor"),
        ("m.yaml", "a: 1\n---\nb: 2\n", None, "several"),
        ("m.yaml", "a: 1\nb: hunter2é and more\n".encode("latin-1"), 2, "UTF-8"),
        ("m.yaml", "a: " + "[" * 100_000, 1, "nested"),
        ("m.yaml", LAUGHS, 21, "Aliases expand"),
        ("m.yaml", STACKED, 64, "nested"),
        ("m.json", '{"a": 1,\n"password": "hunter2', 2, "Broken JSON"),
        ("m.json", "[" * 100_000, None, "nested"),
        ("m.json", '{"a": "\\ud83d"}', None, "surrogate"),
    ],
    ids=range(18),
)
def test_an_unreadable_file_is_refused_without_quoting_it(name, content, line, says):
    [problem] = problems_in(content, name)
    assert (problem.place.line, says in problem.message) == (line, True)
    assert "hunter2" not in str(problem)


def test_half_a_file_is_no_model():
    [problem] = problems_in(YAML[: YAML.index("tables:")])
    assert problem.key == ("tables",)


@pytest.mark.parametrize(
    ("name", "text", "key"),
    [
        ("m.yaml", YAML, "draft: false"),
        ("m.json", json.dumps(MODEL, indent="\t"), '"draft": false,'),
    ],
    ids=["yaml", "json"],
)
def test_a_duplicate_key_is_reported_with_the_other_problems(name, text, key):
    line = text[: text.index(key)].count("\n") + 1
    found = problems_in(text.replace(key, f"{key}\n  {key}").replace("60", "-9"), name)
    assert [(each.place.line, each.message[:9]) for each in found] == [
        (line + 1, "Duplicate"),
        (line + 2, "Must be a"),
    ]


def test_the_size_limit(monkeypatch):
    monkeypatch.setattr(tree, "MAX_BYTES", 100)
    [problem] = problems_in(YAML)
    assert "limit" in problem.message
