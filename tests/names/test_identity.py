import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlglot import Dialect

from provisa_dagster.model.build import build_model
from provisa_dagster.model.document import Document
from provisa_dagster.names.identity import physical_name, resolve, same_dataset, semantic_name
from provisa_dagster.names.languages import CONVENTIONS, LANGUAGES, to_query_name
from provisa_dagster.names.source_types import SOURCE_TYPES, source_type
from provisa_dagster.problems import BadInput, Place
from provisa_dagster.snapshot.build import build_snapshot
from provisa_dagster.snapshot.views import tracer_of
from provisa_dagster.sources.open import open_source
from tests.cli.conftest import cli  # noqa: F401

PETS = "pet-api.openapi.findPetsByStatus"


def table(name, domain="pet-store", **more):
    source, schema, own = name.split(".", 2)
    columns = [{"name": "id", "visible_to": ["*"]}]
    where = {"source_id": source, "schema": schema, "table": own, "domain_id": domain}
    return where | {"columns": columns, "data_product": "true", **more}


def written(*tables, source=None, **more):
    return {
        "sources": [
            {"id": "pet-api", "type": "openapi", **(source or {})},
            {"id": "db", "type": "postgresql"},
            {"id": "dq", "type": "soda"},
        ],
        "domains": [{"id": "pet-store"}, {"id": "vet"}],
        "roles": [],
        "tables": list(tables),
        **more,
    }


def model_of(*tables, **more):
    return build_model(Document.of(written(*tables, **more), Place("model")), "acme")


def found(model, name, language=None):
    return resolve(model.table_index, name, language).name


def query_names(model, name):
    return [to_query_name(model.tables[name], language) for language in LANGUAGES]


@pytest.mark.parametrize(
    ("name", "language"),
    [
        *((each, None) for each in (PETS, "findPetsByStatus", "find_pets_by_status")),
        *((each, None) for each in ("pet-store.pet_by_status", "openapi.FindPetsByStatus")),
        *((each, None) for each in ("PetByStatus", "pet_store.petByStatus", " PET_BY_STATUS ")),
        ("pet_store.pet_by_status", "sql"),
        ("PET_STORE.PET_BY_STATUS", "sql"),
        ('"org_acme__pet_api"."openapi".find_pets_by_status', "sql"),
        ("petByStatus", "graphql"),
        ("findPetsByStatus", "graphql"),
        (":`PetByStatus`", "cypher"),
        ("PET_BY_STATUS", "cypher"),
    ],
)
def test_every_form_of_a_name_resolves(name, language):
    model = model_of(table(PETS, alias="pet_by_status"), table("db.public.pets"))
    assert found(model, name, language) == PETS
    assert same_dataset(model.table_index, name, PETS, (language, None))
    assert not same_dataset(model.table_index, name, "Pets", (language, "cypher"))


def test_the_alias_is_the_name_in_each_language():
    model = model_of(
        table(PETS),
        table("db.public.a", alias="VetVisits"),
        table("db.public.b", alias='2024 "Q1" Sales', domain=""),
    )
    assert [query_names(model, name) for name in model.tables] == [
        ["pet_store.find_pets_by_status", "findPetsByStatus", "FindPetsByStatus"],
        ["pet_store.VetVisits", "vetVisits", "VetVisits"],
        ['"2024 ""Q1"" Sales"', "_2024Q1Sales", "_2024Q1Sales"],
    ]


def test_the_convention_is_the_tables_else_the_sources_else_the_models():
    model = model_of(
        table("pet-api.openapi.ownWay", naming_convention="none"),
        table("pet-api.openapi.sourcesWay"),
        table("db.public.modelsWay", naming_convention="kebab"),
        source={"naming_convention": "PascalCase"},
        naming={"convention": "snake"},
    )
    assert [query_names(model, name)[1:] for name in model.tables] == [
        ["ownWay", "OwnWay"],
        ["SourcesWay", "SourcesWay"],
        ["models_way", "ModelsWay"],
    ]
    assert [each.asset for each in model.warnings] == ["tables[2].naming_convention"]


def test_an_alias_comes_first_and_an_exact_match_before_a_normalized_one():
    model = model_of(
        table("db.public.pets", alias="old_pets"),
        table("db.public.pets_v2", alias="pets"),
        table("db.public.vetVisits"),
        table("db.public.vet_visits"),
    )
    for language in (None, *LANGUAGES):
        assert found(model, "pets", language) == "db.public.pets_v2"
    assert found(model, "db.public.pets") == found(model, "db.public.pets", "sql")
    assert found(model, "public.pets") == found(model, "OldPets") == "db.public.pets"
    assert found(model, "vetVisits", "graphql") == "db.public.vetVisits"
    assert not same_dataset(model.table_index, "vet_visits", "vetVisits")
    with pytest.raises(BadInput, match=r"ambiguous.*db.public.vetVisits.*db.public.vet_visits"):
        found(model, "VetVisits", "cypher")


def test_a_rule_never_guesses_between_two_domains():
    tables = table("db.public.a", alias="pets"), table("db.vet.pets", "vet")
    rule = {"role_id": "analyst", "filter": "id > 0"}
    with pytest.raises(BadInput, match="'pets' is ambiguous"):
        model_of(*tables, rls_rules=[rule | {"table_id": "pets"}])
    (placed,) = model_of(*tables, rls_rules=[rule | {"table_id": "vet.pets"}]).row_rules
    assert placed.target == "db.vet.pets"


@pytest.mark.parametrize("name", ["PetByStatus", "petByStatus", "pet_by_status"])
def test_lineage_relationships_rules_and_contracts_agree(name):
    ends = {"source_column": "id", "target_column": "id", "cardinality": "one-to-one"}
    model = model_of(
        table(PETS, alias="PetByStatus"),
        table("db.public.v", view_sql=f'SELECT id FROM pet_store."{name}"'),
        table("dq.results.r", dq_contract=f"dataset: provisa/pet-store/{name}"),
        relationships=[{"id": "r", "source_table_id": "v", "target_table_id": name, **ends}],
        rls_rules=[{"table_id": f"pet-store.{name}", "role_id": "analyst", "filter": "id > 0"}],
    )
    assert tracer_of(model).lineage(model.tables["db.public.v"]).reads == {PETS}
    assert model.relationships[0].target == model.row_rules[0].target == PETS
    assert model.tables["dq.results.r_dq_dq"].observes == PETS


@pytest.mark.parametrize(
    "again", [PETS, "pet-api.openapi.find_pets_by_status", "pet-api.default.findPetsByStatus"]
)
def test_a_dataset_claimed_by_two_domains_is_refused(again):
    with pytest.raises(BadInput, match=f"'vet' claims {again}, but 'pet-store' has") as refusal:
        model_of(table(PETS), table(again, "vet", alias="other"))
    assert len(refusal.value.problems) == 1
    assert len(model_of(table("db.a.pets"), table("db.b.pets", "vet")).tables) == 2


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.text('abAB19_-. "é€', min_size=1, max_size=8).filter(lambda name: name == name.strip()),
    st.booleans(),
    st.sampled_from(list(CONVENTIONS)),
)
def test_each_name_of_a_table_leads_back_to_it(name, as_alias, convention):
    own = table("db.public.t", alias=name) if as_alias else table(f"db.public.{name}")
    model = model_of(own | {"naming_convention": convention}, table("db.public.zoo"))
    meant = next(iter(model.tables.values()))
    names = [(physical_name(meant), None), (semantic_name(meant), None)]
    for each in (*names, *((to_query_name(meant, lang), lang) for lang in LANGUAGES)):
        assert resolve(model.table_index, *each) is meant


def test_each_table_of_the_demo_goes_round_every_language(shared):
    model = open_source(str(shared("inputs/provisa-demo.yaml"))).load()
    for each in model.tables.values():
        assert resolve(model.table_index, to_query_name(each, "sql"), "sql") is each
        for language in LANGUAGES:
            assert each in model.table_index.candidates(to_query_name(each, language), language)


def test_the_source_types():
    assert all(Dialect.get(each.dialect) for each in SOURCE_TYPES.values() if each.dialect)
    assert source_type("sqlserver") == ("mssql", "tsql", None)
    assert source_type("graphql_remote").fixed_schema == "graphql"
    assert source_type("mongodb") == ("mongodb", None, None)


def test_validate_only_hints_at_a_flat_sources_schema(cli, tmp_path):  # noqa: F811
    tables = table("pet-api.default.pets"), table(PETS), table("db.default.vets")
    (tmp_path / "m.json").write_text(json.dumps(written(*tables)))
    result = cli("validate", "m.json")
    assert (result.status, result.out) == (0, "ok: org default, 3 tables, 0 targets, 0 warnings\n")
    (hint,) = result.err.splitlines()
    assert (
        hint.startswith("hint: pet-api: 1 table has the schema 'default'") and "'openapi'" in hint
    )
    snapshot = build_snapshot(model_of(*tables), "analyst", ("*",), today=date(2030, 1, 1)).snapshot
    assert "pet-api.default.pets" in snapshot.table_named


def test_the_resolve_command(cli, tmp_path):  # noqa: F811
    tables = table("db.a.orderItems"), table("db.b.order_items", "vet")
    (tmp_path / "m.json").write_text(json.dumps(written(*tables)))
    names = json.loads(cli("resolve", "m.json", "vet.order_items", "--lang", "SQL", "--json").out)
    assert names == {
        "physical": "db.b.order_items",
        "semantic": "vet.order_items",
        "sql": "vet.order_items",
        "graphql": "orderItems",
        "cypher": "OrderItems",
        "uri": "provisa://default/vet/tables/order_items",
        "source_type": "postgresql",
        "platform": "postgres",
        "dialect": "postgres",
    }
    assert cli("resolve", "m.json", "orderItems").out.startswith("physical     db.a.orderItems\n")
    ambiguous = cli("resolve", "m.json", "OrderItems", "--lang", "cypher")
    assert ambiguous.status == 2 and "db.a.orderItems (pet-store.orderItems), db.b" in ambiguous.err
    assert "Did you mean 'orderItems'?" in cli("resolve", "m.json", "ordrItems").err
