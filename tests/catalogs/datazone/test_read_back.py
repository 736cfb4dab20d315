"""Read-back, where DataZone has rules of its own."""

import json

from provisa_dagster.catalogs.datazone import descriptions
from tests.conformance.driver import Driver
from tests.conformance.shop import STORES


def test_terms_on_an_asset_are_read_and_ours_by_their_bare_names(catalog):
    driver, view = Driver(catalog), catalog.view
    driver.publish()
    terms = [view.stewards_term("Reviewed"), view.term("loyalty tier")["id"]]
    view.revise(view.asset(STORES), glossaryTerms=terms)
    theirs = f"Stewards of {view.place.org}.Reviewed"
    assert driver.read(STORES).itself.terms == (theirs, "loyalty tier")


def test_a_description_that_we_cut_is_read_whole(catalog):
    driver = Driver(catalog)
    catalog.model.table(STORES)["description"] = whole = "Long. " * 500 + "End."
    driver.publish()
    assert driver.read(STORES).itself.description == whole


def test_datazones_own_forms_come_before_our_text():
    columns = [{"name": "id", "description": "Ours."}, {"name": "city", "description": "Ours."}]
    business = [{"columnIdentifier": "id"}, {"columnIdentifier": "city", "description": "Theirs."}]
    forms = {
        "ProvisaTableForm": {"description": "Ours.", "columns": json.dumps(columns)},
        "AssetCommonDetailsForm": {"summary": "A summary."},
        "ColumnBusinessMetadataForm": {"columnsBusinessMetadata": business},
    }
    output = [{"formName": name, "content": json.dumps(form)} for name, form in forms.items()]
    live = {"description": "Ours.", "formsOutput": output}
    assert descriptions.of_asset(live) == "A summary."
    assert descriptions.of_asset(live | {"description": "Edited."}) == "Edited."
    assert [each["description"] for each in descriptions.of_columns(live).values()] == [
        "Ours.",
        "Theirs.",
    ]
