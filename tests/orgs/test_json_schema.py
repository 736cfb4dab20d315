import json
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from provisa_dagster.catalogs.registry import provider_names, provider_type
from provisa_dagster.cli.main import main
from provisa_dagster.model.sections import entry
from provisa_dagster.model.shape.key import Kind
from provisa_dagster.model.shape.model import MODEL
from provisa_dagster.orgs.json_schema import json_schema
from provisa_dagster.problems import BadInput
from tests.make_model import make_model
from tests.model.shop import as_yaml, load_text

EXAMPLES = Path(__file__).parents[2] / "examples"
POINTING = [EXAMPLES / "provisa.yaml", EXAMPLES / "marquez.yaml", *EXAMPLES.glob("model/*.yaml")]
# By the file source, and by promotion.
READ_ELSEWHERE = {"sql_base_path", "awaiting_approval", "harvested"}


@pytest.fixture(scope="module")
def faults():
    Draft202012Validator.check_schema(schema := json_schema())
    validator = Draft202012Validator(schema)
    return lambda data: [error.json_path for error in validator.iter_errors(data)]


def as_an_editor_reads(path):
    return json.loads(json.dumps(yaml.safe_load(path.read_text()), default=str))


def schema_named_in(path):
    pointer = re.match(r"# yaml-language-server: \$schema=(.+)", path.read_text())
    return json.loads((path.parent / pointer[1]).read_text())


def without_prose(schema):
    def kept(pairs):
        return {k: v for k, v in pairs if not (k == "description" and isinstance(v, str))}

    return json.loads(json.dumps(schema), object_pairs_hook=kept)


def test_the_examples_point_to_what_the_command_prints_and_fit_it(faults, capfd):
    assert main(["schema"]) == 0
    printed = json.loads(capfd.readouterr().out)
    for path in POINTING:
        current = without_prose(schema_named_in(path)) == without_prose(printed)
        assert current, "run: provisa-dagster schema > examples/provisa.schema.json"
        assert faults(as_an_editor_reads(path)) == []


@pytest.mark.parametrize("flags", [[], ["--empty"]])
def test_the_starter_points_to_a_schema_beside_it_and_fits_it(faults, tmp_path, flags):
    assert main(["init", str(tmp_path), *flags]) == 0
    assert schema_named_in(tmp_path / "provisa.yaml") == json_schema()
    assert faults(as_an_editor_reads(tmp_path / "provisa.yaml")) == []
    assert main(["validate", str(tmp_path)]) == 0


def test_the_provisa_demo_fits(faults, shared):
    assert faults(as_an_editor_reads(shared("inputs/provisa-demo.yaml"))) == []


def test_a_generated_model_references_and_the_older_export_fit(faults):
    assert faults(make_model(20)) == []
    catalog = {"id": 1, "provider": "openlineage", "domains": ["*"], "endpoint": "${URL}"}
    older = {"enabled": "${ON}", "provider": "atlas", "endpoint": "http://localhost", "role": "a"}
    assert faults({"catalogs": [catalog | {"retries": "${N}"}], "metadata_export": older}) == []


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("tables: [{source_id: a, columns: [{name: a}]}]", "tables[0].columns[0]"),
        ("tables: [{source_id: a, draft: maybe}]", "tables[0].draft"),
        ("sources: [{id: a, type: b, cache_ttl: -2}]", "sources[0].cache_ttl"),
        ("tags: [{id: a, param_policy: some}]", "tags[0].param_policy"),
        ("catalogs: [{id: a, provider: filez, domains: [a]}]", "catalogs[0].provider"),
        ("catalogs: [{id: a, provider: files, domains: [a], path: a, pth: a}]", "catalogs[0]"),
        ("metadata_export: {targets: [{catalog: a, rol: b}]}", "metadata_export.targets[0]"),
        ("connections: [{id: a, kind: postgres, url: a, urll: a}]", "connections[0]"),
    ],
)
def test_slips_do_not_fit(faults, text, where):
    assert faults(yaml.safe_load(text)) == [f"$.{where}"]


def test_each_provider_has_all_its_settings():
    definitions = json_schema()["$defs"]
    for name in provider_names():
        fields = provider_type(name).catalog_settings.model_fields
        assert definitions[f"provider.{name}"]["properties"].keys() == fields.keys()


def filled(key, depth=0):
    """Something under every key, so that the reader is led everywhere."""
    within = {name: filled(each, depth + 1) for name, each in key.within.items() if depth < 5}
    return {Kind.SECTION: within, Kind.ENTRIES: [within], Kind.NAMES: ["a"]}.get(key.kind, "a")


def probes():
    """The reader takes one of several ways through some entries, so each way gets one."""
    model = filled(MODEL) | {"includes": [], "naming": {}, "sql_base_path": None}
    (table,), (assignment,) = model["tables"], model["tag_assignments"]
    for each in (table, *model["views"]):
        del each["view_sql_file"]
    model["tables"] += [table | {"table": None, "table_name": None}]
    model["kafka_sources"][0]["topics"][0]["table_name"] = None
    model["sources"][0]["type"] = "bigquery"
    model["rls_rules"] += [{name: "a"} for name in ("table_id", "domain_id", "tag_id")]
    model["tag_assignments"] = [
        assignment | {"object_type": kind, "table_ref": None if kind == "table" else "a"}
        for kind in MODEL.within["tag_assignments"].within["object_type"].choices
    ]
    return model | {"default_org_id": None}


def declared(key, path):
    for name, each in key.within.items():
        yield (*path, name), each
        if "fields" not in path:  # they nest without end
            yield from declared(each, (*path, name))


def test_the_declared_keys_are_those_that_the_reader_reads(monkeypatch):
    read = {}

    def watch(method, kind):
        original = getattr(entry.Entry, method)

        def watched(self, name, *rest, **options):
            path = (*(part for part in self.key if isinstance(part, str)), name)
            if kind or path not in read:
                read[path] = kind and kind(*rest, **options)
            return original(self, name, *rest, **options)

        monkeypatch.setattr(entry.Entry, method, watched)

    for method in ("raw", "text", "items"):
        watch(method, None)
    watch("flag", lambda *_, **__: (Kind.FLAG, (), 0))
    watch("integer", lambda least: (Kind.WHOLE, (), least))
    watch("choice", lambda options, **_: (Kind.TEXT, tuple(options), 0))
    with pytest.raises(BadInput):
        load_text(as_yaml(probes()))

    keys = dict(declared(MODEL, ()))
    read = {path: how for path, how in read.items() if "fields" not in path[:-2]}
    assert read.keys() - keys.keys() == set(), "declare these in model/shape"
    assert {path[-1] for path in keys.keys() - read.keys()} <= READ_ELSEWHERE
    for path, key in keys.items():
        if read.get(path) or (path in read and key.kind in (Kind.FLAG, Kind.WHOLE)):
            assert read[path] == (key.kind, key.choices, key.least), path
