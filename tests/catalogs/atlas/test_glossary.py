"""Terms, their relations and their assignments, beside those of stewards."""

from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, column
from tests.publishing import about, succeeded, warnings_of
from tests.servers.atlas.model import TERM_LINKS


def term(atlas, name):
    (found,) = (each for each in atlas.view.glossary_terms() if each["name"] == name)
    return found


def relations(atlas, name):
    held = term(atlas, name)
    return {(link, each["displayText"]) for link in TERM_LINKS for each in held.get(link, ())}


def assigned(atlas, name):
    return sorted(each["displayText"] for each in term(atlas, name).get("assignedEntities", ()))


def assign_by_hand(atlas, name, *place):
    path = f"/glossary/terms/{term(atlas, name)['guid']}/assignedEntities"
    atlas.view.call("POST", path, json=[{"guid": atlas.view.entity(*place)["guid"]}])


def relate(atlas, *types):
    edges = [{"to": "loyalty tier", "rel_type": each} for each in types]
    atlas.model["glossary_terms"][1]["edges"] = edges


def test_relations_follow_the_model_down_to_none_and_a_stewards_survives(atlas):
    relate(atlas, "KIND_OF", "SYNONYM_OF", "PART_OF", "REPLACES", "VALID_VALUE_OF")
    atlas.publish()
    city = term(atlas, "city")
    theirs = {"antonyms": [{"termGuid": term(atlas, "loyalty tier")["guid"]}], "usage": "Daily."}
    atlas.view.call("PUT", f"/glossary/term/{city['guid']}", json=city | theirs)
    atlas.publish()
    both = {"synonyms", "seeAlso", "antonyms"}
    forth, back = {"isA", "replacementTerms", "validValuesFor"}, {"classifies", "replacedBy"}
    assert relations(atlas, "city") == {(link, "loyalty tier") for link in both | forth}
    assert relations(atlas, "loyalty tier") == {(e, "city") for e in both | back | {"validValues"}}
    relate(atlas)
    atlas.model["glossary_terms"][1]["definition"] = "A big town."
    atlas.publish()
    assert relations(atlas, "city") == {("antonyms", "loyalty tier")}
    city = term(atlas, "city")
    assert (city["longDescription"], city["usage"]) == ("A big town.", "Daily.")
    assert city["additionalAttributes"]["provisaRole"] == "property"


def test_our_assignments_follow_the_model_and_a_stewards_survives(atlas):
    atlas.model.table(ORDERS)["columns"].append(column("town", alias="city"))
    atlas.publish()
    assert assigned(atlas, "city") == ["city", "town"]
    assign_by_hand(atlas, "city", CUSTOMERS)
    del atlas.model.column(ORDERS, "town")["alias"]
    atlas.publish()
    assert assigned(atlas, "city") == ["city", "customers"]


def test_a_term_that_a_steward_assigned_is_emptied_and_left(atlas):
    atlas.publish()
    assign_by_hand(atlas, "city", CUSTOMERS)
    city = atlas.model["glossary_terms"].pop()
    assert about(warnings_of(atlas.publish()), "city")
    assert assigned(atlas, "city") == ["customers"]
    assert "longDescription" not in term(atlas, "city")
    assert atlas.publish().targets[0].retired == 0
    atlas.model["glossary_terms"].append(city)
    atlas.publish()
    assert assigned(atlas, "city") == ["city", "customers"]


def test_a_stewards_term_keeps_the_glossary_and_odd_names_are_held(atlas):
    odd = "a.b@c <d> 5%"
    edges = [{"to": "city", "rel_type": "RELATED_TO"}]
    stated = {"name": odd, "definition": "Odd.", "domains": ["sales"], "edges": edges}
    atlas.model["glossary_terms"].append(stated)
    atlas.publish()
    assert odd in atlas.view.terms()
    theirs = {"name": "theirs", "anchor": term(atlas, "city")["anchor"]}
    atlas.view.call("POST", "/glossary/term", json=theirs)
    atlas.lose_store()
    succeeded(atlas.retire())
    assert atlas.view.terms() == ["theirs"]


def test_a_column_that_could_not_be_written_keeps_its_term(faked):
    faked.publish()
    faked.model.table(STORES)["description"] = faked.fake.faults.refuse_writes = "unwelcome"
    assert not faked.try_publish().ok
    assert assigned(faked, "city") == ["city"]
