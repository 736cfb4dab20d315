"""What lands where in DataHub, and what it costs."""

import json
from typing import get_args

import pytest

from provisa_dagster.catalogs.datahub.settings import Environment
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, column, tag
from tests.make_model import make_model
from tests.servers.datahub import schemas
from tests.servers.datahub.fake import ACCOUNT
from tests.servers.datahub.view import field_urn
from tests.servers.fake import Refusal


def aspects(catalog, table):
    return catalog.view.aspects(catalog.view.urn_of(table))


def test_a_dataset_has_its_platform_keys_domain_and_types(datahub):
    datahub.configure(env="DEV", platforms={"postgresql": "redshift"})
    datahub.publish()
    orders, customers = map(datahub.view.urn_of, (ORDERS, CUSTOMERS))
    assert orders == f"urn:li:dataset:(urn:li:dataPlatform:redshift,{datahub.org_id}.{ORDERS},DEV)"
    held = datahub.view.aspects(orders)
    assert held["domains"] == {"domains": list(datahub.view.entities("domain"))}
    schema = held["schemaMetadata"]
    assert schema["primaryKeys"] == ["id"]
    assert schema["fields"][0]["type"] == {"type": {"com.linkedin.schema.NumberType": {}}}
    assert schema["foreignKeys"] == [
        {
            "name": "placed_by",
            "foreignDataset": customers,
            "sourceFields": [field_urn(orders, "buyer_id")],
            "foreignFields": [field_urn(customers, "id")],
        }
    ]


def test_terms_are_grouped_related_and_assigned(datahub):
    tier, city = datahub.model["glossary_terms"]
    tier["edges"] = [{"to": "city", "rel_type": each} for each in ("KIND_OF", "PART_OF")]
    city["edges"] = [{"to": "loyalty tier", "rel_type": "SYNONYM_OF"}]
    datahub.publish()
    terms = datahub.view.entities("glossaryTerm")
    urn = {held["glossaryTermInfo"]["name"]: each for each, held in terms.items()}
    assert terms[urn["loyalty tier"]]["glossaryRelatedTerms"] == {"isRelatedTerms": [urn["city"]]}
    assert terms[urn["city"]]["glossaryRelatedTerms"] == {
        "hasRelatedTerms": [urn["loyalty tier"]],
        "relatedTerms": [urn["loyalty tier"]],
    }
    info = terms[urn["city"]]["glossaryTermInfo"]
    assert info["customProperties"]["provisaRole"] == "property"
    group = datahub.view.aspects(info["parentNode"])["glossaryNodeInfo"]
    root = datahub.view.aspects(group["parentNode"])["glossaryNodeInfo"]
    assert (root["name"], group["name"]) == (f"Provisa ({datahub.org_id})", "Properties")
    (link,) = aspects(datahub, STORES)["schemaMetadata"]["fields"][1]["glossaryTerms"]["terms"]
    assert (link["urn"], link["actor"]) == (urn["city"], ACCOUNT)

    tier["edges"] = city["edges"] = []
    datahub.publish()
    assert not any(datahub.view.aspects(urn["city"])["glossaryRelatedTerms"].values())


def test_a_changed_reason_replaces_the_tag_and_a_removed_description_goes(datahub):
    for reason in ("For 2025.", "For 2026."):
        datahub.model["tag_assignments"] = [tag("audited", STORES) | {"reason": reason}]
        datahub.publish()
        (entry,) = aspects(datahub, STORES)["globalTags"]["tags"]
        assert json.loads(entry["context"]) == {"provisa": [{"reason": reason}]}
    del datahub.model.table(STORES)["description"]
    datahub.publish()
    assert datahub.table(STORES).description is None


def test_names_too_long_for_a_urn_are_held_apart_and_retired(datahub):
    names = [datahub.model.add_table("売上~" * 40 + end, [column("id")]) for end in "ab"]
    datahub.publish()
    assert datahub.names() == datahub.due()
    datahub.lose_store()
    datahub.model.remove_table(names[0])
    datahub.publish()
    assert datahub.names() == datahub.due()


def test_a_check_warns_of_a_release_that_is_too_old(datahub):
    datahub.fake.release = "v1.2.0"
    (health,) = datahub.check().values()
    assert "upgrade to 1.3" in health.warnings[0]


def test_a_check_tells_an_endpoint_that_is_not_the_metadata_service(datahub):
    datahub.configure(endpoint=f"{datahub.fake.url}/web")
    (health,) = datahub.check().values()
    assert "/api/gms" in health.message


def test_requests_are_batched(datahub):
    datahub.model = make_model(100, 1)
    for _ in range(2):
        datahub.fake.forget_requests()
        datahub.publish()
        assert len(datahub.fake.requests) <= 40
    assert datahub.fake.writes == []


def test_the_environments_are_datahubs():
    assert set(get_args(Environment)) == set(schemas.environments())


@pytest.mark.parametrize(
    ("aspect", "value"),
    [
        ("status", {"removd": True}),
        ("status", {"removed": "true"}),
        ("datasetProperties", {"description": None}),
        ("datasetProperties", {"customProperties": {"rows": 1}}),
        ("glossaryTerms", {"terms": []}),
        ("ownership", {"owners": [{"owner": ACCOUNT, "type": "STEWARD"}]}),
        ("domains", {"domains": ["urn:li:domain:a,b"]}),
    ],
)
def test_the_fake_refuses_what_the_published_schemas_do(aspect, value):
    with pytest.raises(Refusal):
        schemas.check_aspect(aspect, value)


def test_the_parts_of_a_json_column_are_nested_fields_that_displace_no_column(datahub):
    parts = [{"name": name, "type": "string", "visible_to": ["*"]} for name in ("city", "zip")]
    columns = [column("address", "json", object_fields=parts), column("address.zip")]
    table = datahub.model.add_table("depots", columns)
    datahub.publish()
    paths = [field["fieldPath"] for field in aspects(datahub, table)["schemaMetadata"]["fields"]]
    assert paths == ["address", "address.zip", "address.city", "address.zip_"]
    assert datahub.columns(table) == ["address", "address.zip"]
