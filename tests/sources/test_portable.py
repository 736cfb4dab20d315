import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from provisa_dagster.catalogs.registry import provider_names, provider_type
from provisa_dagster.connectors.registry import CONNECTOR_NAMES
from provisa_dagster.model.document import Document
from provisa_dagster.model.syntax.text import Text
from provisa_dagster.orgs.connection_settings import connection_type
from provisa_dagster.orgs.export import ExportSettings
from provisa_dagster.orgs.fields import credential_keys
from provisa_dagster.problems import Place
from provisa_dagster.sources.portable import as_read, portable, typed
from provisa_dagster.sources.writing import to_json, to_yaml, to_yaml_line


def of(text):
    return portable(Document.of(Text(text.encode()).parse(), Place("model")))


def of_data(data):
    return portable(Document.of(as_read(data), Place("model")))


def test_each_scalar_takes_the_type_of_its_key():
    found = of("""
        data_products:
        - {id: 7, version: 1.10, publish: yes, status: no,
           custom_properties: {a: 1.10, b: 2, c: yes, d: '2', e: 007}}
        tables:
        - {cache_ttl: '60', draft: '${DRAFT}', dq_contract: {min: 0.90, valid: [no]}}
        catalogs: [{namespace: no, retries: 3, verify: false}]
        cache: {enabled: True, ratio: 0.5}
    """)
    expected = {
        "data_products": [
            {"id": "7", "version": "1.10", "publish": True, "status": "no"}
            | {"custom_properties": {"a": "1.10", "b": 2, "c": True, "d": "2", "e": "007"}}
        ],
        "tables": [
            {"cache_ttl": 60, "draft": "${DRAFT}", "dq_contract": {"min": 0.9, "valid": ["no"]}}
        ],
        "catalogs": [{"namespace": "no", "retries": 3, "verify": False}],
        "cache": {"enabled": True, "ratio": 0.5},
    }
    assert json.dumps(found.data) == json.dumps(expected)
    assert found.warnings == ()
    assert of_data(found.data) == found


@pytest.mark.parametrize(
    "entry",
    [
        {"password": "hunter2"},
        {"password": 12345},
        {"password": "hunter2${SUFFIX}"},
        {"password": "${not a reference}"},
        {"clientSecret": "hunter2"},
        {"X-API-Key": "hunter2"},
        {"Authorization": "Bearer hunter2"},
        {"credentials_json": '{"a": "hunter2"}'},
        {"webhook_url": "https://hooks.example/services/hunter2"},
        {"sas_token": "sv=1&sig=hunter2"},
    ],
)
@pytest.mark.parametrize("section", ["sources", "catalogs", "connections", "webhooks"])
def test_a_literal_secret_is_left_out_with_a_warning_that_names_its_key(section, entry):
    found = of_data({section: [{"id": "a", "deep": entry}]})
    assert found.data == {section: [{"id": "a", "deep": {}}]}
    assert [each.asset for each in found.warnings] == [f"{section}[0].deep.{next(iter(entry))}"]
    assert "hunter2" not in repr(found.warnings)


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("postgresql://me:hunter2@db:5432/shop", "postgresql://me@db:5432/shop"),
        ("postgresql://me:hu/n@t#er?2@db/shop", "postgresql://me@db/shop"),
        ("snowflake://me@corp.example:hunter2@acct/db", "snowflake://me@corp.example@acct/db"),
        ("redis://:hunter2@cache", "redis://@cache"),
        (
            "postgresql://${env:USER}:hunter2@${env:HOST}/a",
            "postgresql://${env:USER}@${env:HOST}/a",
        ),
        ("postgresql://me:${env:PW:-hunter2}@db/a", "postgresql://me:${env:PW}@db/a"),
        ("${env:URL:-postgresql://me:hunter2@db/a}", "${env:URL:-postgresql://me@db/a}"),
        ("https://hunter2@git.example/a", "https://git.example/a"),
        ("https://x.example/a?api_key=hunter2&page=2", "https://x.example/a?page=2"),
        ("https://x.example/a?sv=1&sig=hunter2", "https://x.example/a?sv=1"),
        ("https://x.example/a?token=${T:-hunter2}", "https://x.example/a?token=${T}"),
        ("a://u:hunter2@x,a://v:hunter2@y", "a://u@x,a://v@y"),
        ("Server=db;Pwd={hun;ter2};Database=a", "Server=db;Database=a"),
        ("AccountName=a;AccountKey=hunter2==", "AccountName=a"),
        ("host=db password='hun ter2' user=me", "host=db user=me"),
        ("host=db password=hunter2 user=me", "host=db user=me"),
        ("jdbc:sqlserver://db:1433;user=me;password=hunter2", "jdbc:sqlserver://db:1433;user=me"),
    ],
)
def test_a_secret_within_a_url_or_a_connection_string_is_left_out(written, kept):
    found = of_data({"federation_engine_url": written})
    assert found.data == {"federation_engine_url": kept}
    assert [each.asset for each in found.warnings] == ["federation_engine_url"]


def test_a_default_and_a_bare_key_under_auth_are_secrets_too():
    auth = {"type": "api_key", "key": "hunter2", "tokens": ["hunter2", "${T}"]}
    found = of_data({"sources": [{"token": "${env:T:-hunter2}", "auth": auth}]})
    auth = {"type": "api_key", "tokens": ["${T}"]}
    assert found.data == {"sources": [{"token": "${env:T}", "auth": auth}]}
    assert len(found.warnings) == 3


def test_references_and_what_is_published_stay_as_written():
    data = {
        "sources": [
            {"password": "${secret:erp}", "token": "${env:T:-}", "api_key": "", "use_token": True},
            {"token_url": "https://x.example:8443/a?by=me@example.com", "max_tokens": 5},
            {"url": "postgresql://${U:-me}:${PW}@db/a", "Authorization": "Bearer ${T}"},
            {"webhook_url": "https://hooks.example/services/${secret:hook}"},
            {"path": "abfss://box@account.example/a", "description": "Say token=abc."},
        ],
        "data_products": [{"custom_properties": {"token": "ERC-20"}}],
        "tables": [{"view_sql": "SELECT 1 WHERE token = 'a'", "columns": [{"name": "password"}]}],
    }
    found = of_data(data)
    assert (found.data, found.warnings) == (data, ())


@pytest.mark.parametrize("provider", provider_names())
def test_every_credential_of_a_provider_is_left_out(provider):
    keys = credential_keys(provider_type(provider).catalog_settings)
    found = of_data({"catalogs": [{"provider": provider} | dict.fromkeys(keys, "hunter2")]})
    assert found.data == {"catalogs": [{"provider": provider}]}


@pytest.mark.parametrize("kind", [*CONNECTOR_NAMES, "metadata_export"])
def test_no_credential_of_a_connection_or_of_the_export_is_copied(kind):
    settings_type = ExportSettings if kind == "metadata_export" else connection_type(kind)
    for key in credential_keys(settings_type):
        is_an_address = key in ("url", "proxy", "connection_string")
        entry = {key: "https://me:hunter2@host" if is_an_address else "hunter2"}
        found = of_data({"connections": [entry], "metadata_export": entry})
        assert "hunter2" not in repr(found), key
        assert len(found.warnings) == 2


TRICKY = ["1.10", "007", "1e5", "tRuE", "yes", "null", "~", "", " a ", "a\n", "a \n b", "*", "1_0"]
TEXTS = st.sampled_from(TRICKY) | st.text(st.characters(codec="utf-8"), max_size=8)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(10**30), 10**30)
    | TEXTS
    | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(VALUES)
def test_what_is_written_reads_back_the_same(value):
    data = {"extra": value}
    for text in (to_yaml(data), to_json(data), to_yaml_line(data).encode()):
        assert json.dumps(typed(Text(text).parse())) == json.dumps(data)
