"""Where things land, and that stewards' work beside them survives."""

from collections import Counter

from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, Shop
from tests.publishing import about, succeeded, warnings_of
from tests.servers.atlan.graph import Graph
from tests.servers.atlan.view import ends


def by_name(entities):
    return {each["attributes"]["name"]: each for each in entities}


def linked(entity, link):
    return sorted(each["displayText"] for each in ends(entity, link))


def term(atlan, name):
    return by_name(atlan.view.glossary_terms())[name]


def reference(entity):
    return {key: entity[key] for key in ("typeName", "guid")}


def anchor(atlan):
    return {"anchor": reference(atlan.view.titled("AtlasGlossary")[0])}


def census(atlan):
    return Counter(each["typeName"] for each in atlan.fake.state.entities.values())


def test_a_second_publish_sends_no_write_and_warns_of_nothing(atlan):
    atlan.publish()
    atlan.fake.forget_requests()
    assert warnings_of(atlan.publish()) == []
    assert atlan.fake.writes == []


def test_keys_domains_and_tags_are_atlans_own(atlan):
    atlan.publish()
    domain = by_name(atlan.view.in_our_domain("DataDomain"))["sales"]
    orders = atlan.view.entity(ORDERS)
    assert orders["attributes"]["domainGUIDs"] == [domain["guid"]]
    assert orders["attributes"]["ownerUsers"] == ["sales-steward"]
    assert linked(domain, "dataProducts") == ["Outlets", "Trade"]
    (tag,) = orders["classifications"]
    assert (atlan.view.tag_names()[tag["typeName"]], tag["propagate"]) == (
        "provisa_rls_restricted",
        False,
    )
    (target,) = ends(atlan.view.entity(ORDERS, "buyer_id"), "foreignKeyFrom")
    assert target["guid"] == atlan.view.entity(CUSTOMERS, "id")["guid"]
    (process,) = atlan.view.live("Process")
    assert linked(process, "inputs") == ["customers", "orders"]
    assert len(ends(process, "columnProcesses")) == 3

    atlan.model["relationships"] = []
    atlan.publish()
    buyer = atlan.view.entity(ORDERS, "buyer_id")
    assert not (ends(buyer, "foreignKeyFrom") or buyer["attributes"]["isForeign"])


def test_a_table_that_becomes_a_view_keeps_its_columns(atlan):
    atlan.publish()
    atlan.model.table(STORES)["view_sql"] = "SELECT id, 'x' AS city FROM public.orders"
    city = atlan.view.entity(STORES, "city")["guid"]
    atlan.publish()
    assert atlan.view.entity(STORES)["typeName"] == "View"
    column = atlan.view.entity(STORES, "city")
    assert (column["guid"], linked(column, "view"), linked(column, "table")) == (
        city,
        ["stores"],
        [],
    )


def test_a_stewards_description_wins_and_ours_stays_current_beneath(atlan):
    atlan.publish()
    atlan.view.edit_description(STORES, "In a steward's words.")
    atlan.model.table(STORES)["description"] = "Where we sell."
    atlan.publish()
    assert atlan.table(STORES).description == "In a steward's words."
    assert atlan.view.entity(STORES)["attributes"]["description"] == (
        "Where we sell.\n\nFrom the governed data model:\n- Tag audited (meaning: It is audited.)"
    )


def test_a_former_steward_stops_owning_and_an_owner_added_in_atlan_stays(atlan):
    atlan.publish()
    atlan.view.add_owner(STORES, "retail-steward")
    atlan.lose_store()
    atlan.model["domains"][0]["steward"] = "newcomer@example.com"
    (warning,) = about(warnings_of(atlan.publish()), "sales")
    assert "no such user: newcomer@example.com" in warning
    assert atlan.table(STORES).owners == ("retail-steward",)


def test_owners_stay_when_users_cannot_be_listed(atlan):
    atlan.publish()
    atlan.fake.forbidden_types = ("users",)
    assert "users cannot be listed" in about(warnings_of(atlan.publish()), "sales")[0]
    assert atlan.table(STORES).owners == ("sales-steward",)


def test_a_removed_member_leaves_its_product_and_returns_with_a_stewards_work(atlan):
    atlan.publish()
    atlan.view.add_tag(ORDERS, "reviewed")
    atlan.model.table(ORDERS)["draft"] = True
    atlan.publish()
    assert ORDERS not in dict(atlan.view.products())["trade"]
    product = by_name(atlan.view.in_our_domain("DataProduct"))["Trade"]
    assert "/orders" not in product["attributes"]["dataProductAssetsDSL"]
    atlan.model = Shop()
    atlan.publish()
    assert ORDERS in dict(atlan.view.products())["trade"]
    assert atlan.table(ORDERS).tags == ("reviewed",)


def test_a_lost_store_duplicates_nothing_and_revives_what_was_archived(atlan):
    atlan.publish()
    before = census(atlan)
    succeeded(atlan.retire())
    for _ in range(2):
        atlan.lose_store()
        atlan.publish()
        assert census(atlan) == before
    statuses = {p["attributes"]["daapStatus"] for p in atlan.view.in_our_domain("DataProduct")}
    assert statuses == {"Active"}


def test_a_lagging_index_duplicates_nothing(atlan):
    atlan.fake.index = Graph()
    atlan.publish()
    before = census(atlan)
    atlan.publish()
    assert census(atlan) == before


def test_relations_follow_the_model_down_to_none_and_a_stewards_survives(atlan):
    kinds = ("KIND_OF", "SYNONYM_OF", "PART_OF")
    atlan.model["glossary_terms"][0]["edges"] = [{"to": "city", "rel_type": k} for k in kinds]
    atlan.publish()
    theirs = {"antonyms": [reference(term(atlan, "city"))]}
    atlan.view.edit(
        term(atlan, "loyalty tier"),
        {"additionalAttributes": {"reviewed": "yes"}},
        relationshipAttributes=anchor(atlan),
        appendRelationshipAttributes=theirs,
    )
    links = ("isA", "synonyms", "seeAlso", "antonyms")
    for due in (links, ("antonyms",)):
        atlan.publish()
        held = term(atlan, "loyalty tier")
        assert tuple(link for link in links if linked(held, link) == ["city"]) == due
        atlan.model["glossary_terms"][0]["edges"] = []
    assert held["attributes"]["additionalAttributes"] == {
        "reviewed": "yes",
        "provisaRole": "property",
    }


def test_only_our_assignments_are_removed(atlan):
    atlan.publish()
    (ours,) = ends(atlan.view.entity(STORES, "city"), "meanings")
    assert ours["relationshipAttributes"]["attributes"] == {"source": "Provisa"}
    theirs = {"meanings": [reference(term(atlan, "loyalty tier"))]}
    atlan.view.edit(atlan.view.entity(STORES, "city"), appendRelationshipAttributes=theirs)
    atlan.publish()
    assert linked(atlan.view.entity(STORES, "city"), "meanings") == ["city", "loyalty tier"]
    atlan.model.hide(STORES, "city")
    atlan.publish()
    assert atlan.view.terms() == ["loyalty tier"]
    assignments = term(atlan, "loyalty tier")["relationshipAttributes"]["assignedEntities"]
    assert sorted(each["entityStatus"] for each in assignments) == ["ACTIVE", "DELETED"]


def test_a_stewards_term_is_not_taken_and_keeps_the_glossary(atlan):
    city = atlan.model["glossary_terms"].pop()
    atlan.publish()
    theirs = {"qualifiedName": "any", "name": "city"}
    atlan.view.save("AtlasGlossaryTerm", theirs, relationshipAttributes=anchor(atlan))
    atlan.model["glossary_terms"].append(city)
    assert "adopt" in about(atlan.try_publish().errors, "city")[0]
    warnings = about(warnings_of(succeeded(atlan.retire())), atlan.view.title)
    assert "the glossary was left in Atlan, since it still holds city" in warnings
    assert atlan.view.terms() == ["city"]
