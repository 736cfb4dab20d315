"""Terms, their categories and their links."""

from tests.conformance.shop import CUSTOMERS, STORES, column
from tests.publishing import about, succeeded


def links(catalog):
    """Each as its type and what it joins: terms by name, and BigQuery objects with their path."""
    view = catalog.view
    terms = {view.entry_of(term): term["displayName"] for term in view.in_glossary("terms")}

    def end(name, path="", **_):
        return terms.get(name) or f"{name.rpartition('__')[2]} {path}".strip()

    return sorted(
        (link["entryLinkType"].rpartition("/")[2], *(end(**x) for x in link["entryReferences"]))
        for link in view.links()
    )


def roles(catalog):
    categories = {x["name"]: x["displayName"] for x in catalog.view.in_glossary("categories")}
    return {
        term["displayName"]: (categories[term["parent"]], term["labels"]["provisa-role"])
        for term in catalog.view.in_glossary("terms")
    }


def add_term(catalog, name, **related):
    edges = [{"rel_type": rel_type, "to": to} for rel_type, to in related.items()]
    term = {"name": name, "definition": f"A {name}.", "domains": ["sales"], "edges": edges}
    catalog.model["glossary_terms"].append(term)


CITY = ("definition", "stores Schema.city", "city")
TIER = ("definition", "customers Schema.loyalty_tier", "loyalty tier")


def test_terms_land_in_their_categories_with_their_links(catalog):
    add_term(catalog, "store", RELATED_TO="city")
    add_term(catalog, "town", SYNONYM_OF="city", KIND_OF="store")
    catalog.model["glossary_terms"][1]["edges"] = [{"rel_type": "SYNONYM_OF", "to": "town"}]
    catalog.publish()
    assert f"/glossaries/provisa-{catalog.org_id}/" in catalog.view.in_glossary("terms")[0]["name"]
    assert roles(catalog) == {
        "store": ("Classes", "class"),
        "city": ("Properties", "property"),
        "loyalty tier": ("Properties", "property"),
        "town": ("Concepts", "concept"),
    }
    assert links(catalog) == [
        TIER,
        ("definition", "stores", "store"),
        CITY,
        ("related", "city", "store"),
        ("related", "store", "town"),
        ("synonym", "city", "town"),
    ]
    assert all("/entryLinks/provisa-" in link["name"] for link in catalog.view.links())
    catalog.lose_store()
    succeeded(catalog.retire())
    assert catalog.fake.state.links == {}
    assert not any(catalog.fake.state.resources.values())


def test_a_term_whose_role_changes_moves_and_its_emptied_category_goes(catalog):
    add_term(catalog, "town", SYNONYM_OF="city")
    catalog.publish()
    catalog.model.add_table("returns", [column("town")])
    catalog.publish()
    assert roles(catalog)["town"] == ("Properties", "property")
    assert len(catalog.view.in_glossary("categories")) == 1


def test_a_stewards_link_is_neither_duplicated_nor_removed(catalog):
    catalog.model.add_table("returns", [column("city")])
    catalog.publish()
    (ours,) = (x for x in catalog.view.links() if "stores" in x["entryReferences"][0]["name"])
    catalog.view.call("DELETE", ours["name"])
    link_type = "projects/dataplex-types/locations/global/entryLinkTypes/definition"
    same = {"entryLinkType": link_type, "entryReferences": ours["entryReferences"]}
    catalog.view.call("POST", ours["name"].rpartition("/")[0], same, entryLinkId="theirs")
    catalog.publish()
    assert links(catalog).count(CITY) == 1
    catalog.model.remove_table(STORES)
    catalog.publish()
    assert links(catalog).count(CITY) == 1


def test_a_revoked_columns_link_is_found_on_a_later_page_with_no_store(catalog):
    tables = [catalog.model.add_table(f"site_{n:02d}", [column("city")]) for n in range(12)]
    catalog.configure(connections=1)
    catalog.publish()
    catalog.lose_store()
    catalog.model.hide(tables[-1])
    catalog.publish()
    assert len(links(catalog)) == len(catalog.fake.state.links) == 13
    assert "site_11" not in catalog.text()


def test_entries_that_lag_are_waited_for(catalog):
    catalog.fake.uncatalogued.update({"stores": 2, "/terms/loyalty": 2})
    catalog.configure(entry_wait_seconds=60)
    catalog.publish()
    assert catalog.fake.statuses[404] == 4
    assert links(catalog) == [TIER, CITY]


def test_a_table_that_is_not_catalogued_in_time_is_named_and_linked_later(catalog):
    catalog.fake.uncatalogued["stores"] = 1_000
    catalog.configure(entry_wait_seconds=0.05)
    report = catalog.try_publish()
    assert "had not catalogued" in about(report.errors, STORES)[0]
    assert (len(report.errors), links(catalog)) == (1, [TIER])
    catalog.fake.uncatalogued.clear()
    catalog.publish()
    assert links(catalog) == [TIER, CITY]


def test_the_projects_number_can_be_given_when_it_cannot_be_looked_up(catalog):
    catalog.fake.knows_project_numbers = False
    assert "set `gcp_project` to the number" in about(catalog.try_publish().errors, CUSTOMERS)[0]
    assert catalog.names() == catalog.due()
    catalog.configure(gcp_project="100000000001")
    catalog.publish()
    assert len(catalog.fake.state.links) == 2
