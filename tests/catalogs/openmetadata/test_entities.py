"""Versions, tokens, domains, owners, lineage and contracts."""

from tests.catalogs.openmetadata.conftest import with_either_token
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, TOTALS, Shop, column, tag
from tests.make_model import make_model
from tests.publishing import about, warnings_of
from tests.servers.openmetadata.fake import PERSON, STEWARD
from tests.servers.openmetadata.view import shown_text
from tests.servers.view import Edge


def domain(catalog, *path):
    return catalog.view.api.get("domains", f"{catalog.org_id}_{'.'.join(path)}", "owners")


def owners(entity):
    return sorted(owner["name"] for owner in entity["owners"])


@with_either_token
def test_an_unchanged_model_is_only_read_and_a_deleted_tag_is_put_back(catalog, fake):
    catalog.model = make_model(30, 3)
    catalog.model["tables"][1]["description"] = "a < b & 'c' = {{d}} @e\r\n🧾"
    catalog.publish()
    versions = fake.versions()
    fake.forget_requests()
    catalog.publish()
    assert (fake.writes, fake.versions()) == ([], versions)

    table = next(table for table in catalog.view.tables() if table.tags)
    catalog.view.remove_tag(table.name, table.tags[0])
    catalog.publish()
    assert catalog.table(table.name) == table
    assert len(fake.writes) == 1


@with_either_token
def test_edits_land_and_a_stewards_property_and_column_label_stay(catalog, steward):
    catalog.model.table(STORES)["alias"] = "branches"
    catalog.publish()
    definition = {"name": "costCentre", "description": "Who pays."}
    text_type = {"id": "type-string", "type": "type"}
    steward.put("metadata/types/type-table", **definition, propertyType=text_type)
    steward.patch("tables", catalog.view.entity(STORES), "/extension/costCentre", "42")
    steward.label(catalog.view.entity(STORES), "/columns/1", steward.new_tag("reviewed"))
    steward.label(catalog.view.entity(STORES), "/columns/1", f"{catalog.org_id}_tags.pii")

    stores = catalog.model.table(STORES)
    del stores["alias"], stores["description"]
    stores["columns"] = [
        column("code"),
        column("city", "varchar(40)", "Where.", is_primary_key=True),
    ]
    catalog.model["data_products"][1]["purpose"] = "Planning."
    catalog.publish()
    held = catalog.view.entity(STORES)
    assert not {"displayName", "description"} & held.keys()
    assert held["extension"]["costCentre"] == "42"
    assert held["tableConstraints"] == [{"constraintType": "PRIMARY_KEY", "columns": ["city"]}]
    assert sorted(catalog.table(STORES).column("city").tags) == ["pii", "reviewed"]
    assert (held["columns"][1]["dataType"], held["columns"][1]["dataLength"]) == ("VARCHAR", 40)
    (contract,) = steward.listed("dataContracts", entity=held["id"])
    assert [each["name"] for each in contract["schema"]] == ["code", "city"]
    assert shown_text(contract).startswith("Planning.")
    assert shown_text(steward.get("dataProducts", f"{catalog.org_id}_outlets"))[:9] == "Planning."


def test_a_stewards_edit_between_our_read_and_our_patch_is_kept(catalog, fake, steward):
    catalog.publish()
    reviewed, stores, answer = steward.new_tag("reviewed"), catalog.view.entity(STORES), fake._fail

    def edit_first(request):
        if request.method == "PATCH" and not fake.statuses[412]:
            steward.label(stores, "", reviewed)
        return answer(request)

    fake._fail = edit_first
    catalog.model["tag_assignments"].append(tag("pii", STORES, "city"))
    catalog.model["tag_assignments"].remove(tag("audited", STORES))
    catalog.publish()
    assert fake.statuses[412] == 1
    assert catalog.table(STORES).tags == ("reviewed",)


def test_our_labels_are_still_ours_after_a_change_of_account(catalog, fake):
    catalog.publish()
    catalog.configure(token=fake.token(PERSON))
    catalog.model["tag_assignments"].remove(tag("audited", STORES))
    catalog.publish()
    assert catalog.table(STORES).tags == ()


def test_a_tag_that_a_steward_uses_outlives_the_models_use_of_it(catalog, steward):
    catalog.publish()
    steward.label(catalog.view.entity(ORDERS), "", f"{catalog.org_id}_tags.audited")
    catalog.model["tag_assignments"] = []
    assert about(warnings_of(catalog.publish()), "audited")
    assert (catalog.table(ORDERS).tags, catalog.table(STORES).tags) == (("audited",), ())


def test_a_domains_steward_follows_the_model_beside_other_owners(catalog, steward):
    admin = steward.put("users", name="head", email="sales-steward@example.com", isAdmin=True)
    catalog.publish()
    assert steward.get("users", "head") == admin
    curator = {"id": steward.get("users", STEWARD)["id"], "type": "user"}
    steward.patch("domains", domain(catalog, "sales"), "/owners/-", curator)
    assert owners(domain(catalog, "sales")) == ["head", STEWARD]

    catalog.model["domains"][0]["steward"] = "steward"
    catalog.publish()
    assert owners(domain(catalog, "sales")) == [STEWARD, "steward"]
    assert steward.get("users", "steward")["email"] == "steward@provisa.invalid"
    del catalog.model["domains"][0]["steward"]
    catalog.publish()
    assert owners(domain(catalog, "sales")) == [STEWARD]


def test_a_domain_whose_description_a_steward_rewrote_is_still_ours(catalog, steward):
    catalog.publish()
    before = domain(catalog, "sales")
    steward.patch("domains", before, "/description", "Rewritten.")
    catalog.publish()
    assert "Rewritten" not in domain(catalog, "sales")["description"]


def test_a_domain_that_gets_a_parent_takes_its_products_and_tables_along(catalog, steward):
    catalog.publish()
    products = catalog.view.products()
    catalog.model["domains"].append({"id": "trading"})
    catalog.model["domains"][0]["parent_domain_id"] = "trading"
    catalog.publish()
    moved = domain(catalog, "trading", "sales")
    assert sorted(each["displayName"] for each in steward.listed("domains")) == ["sales", "trading"]
    assert [each["id"] for each in catalog.view.entity(STORES)["domains"]] == [moved["id"]]
    assert catalog.view.products() == products


def test_hand_drawn_lineage_survives_even_on_our_own_edge(catalog, steward):
    catalog.publish()
    view = catalog.view.entity(TOTALS)
    for table, details in ((STORES, {}), (ORDERS, steward.upstream(view))):
        source = catalog.view.entity(table)
        details = next((x for x in details if "orders" in str(x)), {"columnsLineage": []})
        ends = [each["columns"][0]["fullyQualifiedName"] for each in (source, view)]
        details["columnsLineage"].append({"fromColumns": ends[:1], "toColumn": ends[1]})
        edge = {"fromEntity": source, "toEntity": view}
        edge = {end: {"id": each["id"], "type": "table"} for end, each in edge.items()}
        steward.put("lineage", edge=edge | {"lineageDetails": details})
    drawn = [Edge(ORDERS, "id", TOTALS, "buyer"), Edge(STORES, "id", TOTALS, "buyer")]
    catalog.publish()
    assert set(drawn) < set(catalog.view.lineage())

    catalog.lose_store()
    catalog.model.table(TOTALS)["view_sql"] = "SELECT 1 AS buyer, 2 AS standing, 3 AS spent"
    catalog.publish()
    assert sorted(catalog.view.lineage()) == drawn


def test_a_schema_that_returns_brings_back_only_the_tables_of_the_model(catalog):
    def archive(count):
        catalog.model = Shop()
        for number in range(count):
            catalog.model.table(catalog.model.add_table(f"t{number}"))["schema"] = "archive"

    for count, consent in ((9, False), (0, True), (1, False)):
        archive(count)
        catalog.publish(allow_mass_retire=consent)
        assert catalog.names() == catalog.due()


def test_what_a_steward_soft_deleted_is_still_emptied_when_withheld(catalog):
    catalog.publish()
    catalog.view.delete_table(CUSTOMERS)
    catalog.view.delete_table(TOTALS)
    catalog.model.hide(CUSTOMERS)
    catalog.publish()
    assert CUSTOMERS not in catalog.names()
    assert [text for text in ("birth_year", "loyalty") if text in catalog.text()] == []


def test_a_contracts_freshness_is_in_whole_minutes(catalog):
    catalog.model.table(STORES)["cache_ttl"] = 90
    catalog.publish()
    (contract,) = (each for each in catalog.view.contracts() if each["name"] == "stores")
    assert contract["slaProperties"] == [{"property": "latency", "value": "2", "unit": "minute"}]
