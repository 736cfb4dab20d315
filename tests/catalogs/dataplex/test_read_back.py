"""Read-back from a table's BigQuery entry."""

from provisa_dagster.catalogs.readback import Described
from tests.conformance.driver import Driver
from tests.conformance.shop import STORES
from tests.servers.dataplex.view import export_view


def describe(catalog, source, **aspects):
    keyed = {f"655216118709.global.{kind}": {"data": data} for kind, data in aspects.items()}
    name = export_view(catalog.model.table(STORES))
    catalog.fake.described[name] = {"entrySource": source, "aspects": keyed}


def test_an_entrys_description_labels_and_owners_are_read(catalog):
    driver = Driver(catalog)
    driver.publish()
    labels = {"tier": "gold", "provisa_governance_audited": "true", "provisa-dagster-org": "acme"}
    source = {"description": "From BigQuery.", "labels": labels}
    people = [{"role": "Data owner", "id": "ana@example.com"}, {"role": "Support", "id": "desk"}]
    describe(catalog, source, contacts={"identities": people})
    said = Described("From BigQuery.", ("ana@example.com",), ("tier:gold",))
    assert driver.read(STORES).itself == said
    describe(catalog, source, overview={"content": "<p>Shops &amp; kiosks.</p>"})
    assert driver.read(STORES).itself.description == "Shops & kiosks."


def test_only_served_columns_are_read_and_only_a_stewards_links(catalog):
    driver = Driver(catalog)
    driver.publish()
    fields = [{"name": name, "description": f"On {name}."} for name in ("ID", "city", "takings")]
    describe(catalog, {}, schema={"fields": fields})
    (ours,) = (x for x in catalog.view.links() if "stores" in x["entryReferences"][0]["name"])
    source, target = ours["entryReferences"]
    link = {
        "entryLinkType": "projects/dataplex-types/locations/global/entryLinkTypes/definition",
        "entryReferences": [source | {"path": "Schema.id"}, target],
    }
    catalog.view.call("POST", ours["name"].rpartition("/")[0], link, entryLinkId="theirs")
    assert driver.read(STORES).columns == {
        "id": Described("On ID.", terms=("city",)),
        "city": Described("On city."),
    }
