"""Read-back, locks and owners, where OpenMetadata has rules of its own."""

import pytest

from provisa_dagster.catalogs.openmetadata.rich_text import markdown
from provisa_dagster.catalogs.readback import Described, Readout
from provisa_dagster.transport.failures import CatalogError
from tests.catalogs.openmetadata.test_attach import COMMENT, ingest, ingested
from tests.conformance.driver import Driver
from tests.conformance.shop import CUSTOMERS, ORDERS, STORES, column
from tests.servers.fake import Response
from tests.servers.openmetadata.fake import CRAWLER, FakeOpenMetadata


@pytest.fixture
def driver(catalog):
    return Driver(catalog)


@pytest.fixture
def crawler(catalog, sign_in):
    (target,) = catalog.settings["metadata_export"]["targets"]
    target["attach"] = {"shop-db": {"service": "warehouse"}}
    ingest(account := sign_in(CRAWLER))
    return account


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ("a &lt;b&gt; &amp;amp; c", "a <b> &amp; c"),
        (
            "<p>It&#39;s <strong>ours</strong>.</p><p>1 &lt; 2<br>x</p>",
            "It's **ours**.\n\n1 < 2\nx",
        ),
        ("<p>Has:</p><ul><li><p>a</p></li><li><p>b</p></li></ul>", "Has:\n\n- a\n- b"),
        (
            '<p><a href="https://example.com/?a&amp;b">See</a></p>',
            "[See](https://example.com/?a&b)",
        ),
        ("<p></p>", ""),
    ],
)
def test_the_editors_html_is_read_as_markdown(stored, text):
    assert markdown(stored) == text


def test_a_description_that_the_model_took_from_here_stays_the_stewards(catalog, driver):
    driver.publish()
    catalog.view.edit_description(STORES, edited := "<p>Where we <em>sell</em>.</p>")
    catalog.model.table(STORES)["description"] = driver.read(STORES).itself.description
    driver.publish()
    del catalog.model.table(STORES)["description"]
    driver.publish()
    assert catalog.view.entity(STORES)["description"] == edited


def test_our_tag_is_read_back_only_where_a_steward_applied_it(catalog, driver, steward):
    driver.publish()
    for label in ("tags.pii", "signals.masked"):
        steward.label(catalog.view.entity(STORES), "/columns/1", f"{catalog.org_id}_{label}")
    assert driver.read(STORES).columns["city"].tags == ("pii",)
    assert driver.read(CUSTOMERS).columns["loyalty_tier"].tags == ()


def test_a_team_that_was_read_back_is_not_made_a_user(catalog, driver, steward):
    driver.publish()
    team = steward.put("teams", name="Retail data", teamType="Group")
    owners = [{"id": team["id"], "type": "team"}]
    steward.patch("tables", catalog.view.entity(STORES), "/owners", owners)
    catalog.model.table(STORES)["owners"] = list(driver.read(STORES).itself.owners)
    assert not driver.publish().warnings
    assert catalog.table(STORES).owners == ("Retail data",)
    catalog.model.table(STORES)["owners"].append("ana@example.com")
    assert ["a team owns it" in each.message for each in driver.publish().warnings] == [True]


def test_many_tables_are_read_by_listing_their_schema(catalog, driver):
    tables = [catalog.model.add_table(f"t{n}", [column("email")]) for n in range(12)]
    driver.publish()
    catalog.view.tag_column(tables[3], "email", "PII.Sensitive")
    catalog.view.delete_table(tables[5])
    catalog.fake.forget_requests()
    answers = driver.answers(*tables)
    assert len(catalog.fake.requests) < 7
    assert answers.pop(tables[5]).absent
    assert [name for name, each in answers.items() if each.columns["email"].tags] == [tables[3]]


class LosingItsBackend(FakeOpenMetadata):
    lost = False

    def _call_route(self, request):
        return Response(404, b"default backend") if self.lost else super()._call_route(request)


@pytest.mark.parametrize("fake", [LosingItsBackend], indirect=True)
def test_a_gateways_404_is_not_an_absent_table(fake, driver):
    driver.publish()
    with driver.connected() as (_, scoped, client, _), pytest.raises(CatalogError):
        fake.lost = True
        next(client.read_back(scoped.snapshot, [STORES], {}))


def test_an_ingested_table_is_read_by_the_models_names(driver, crawler):
    table = ingested(crawler, "STORES")
    part = {"name": "STREET", "dataType": "STRING", "tags": []}
    crawler.patch("tables", table, "/columns/1/children", [part])
    crawler.label(table, "/columns/1/children/0", crawler.new_tag("PII.Sensitive"))
    columns = {"id": Described(COMMENT), "city": Described(tags=("PII.Sensitive",))}
    assert driver.read(STORES) == Readout(STORES, Described(COMMENT), columns)
    ingest(crawler, {"ORDERS": "ID"}, database="COPY")
    ambiguous = driver.answers(ORDERS)[ORDERS]
    assert "several tables" in ambiguous.message
    assert not ambiguous.absent


def test_withholding_from_a_locked_ingested_table_takes_our_annotations(catalog, driver, crawler):
    catalog.model.table(STORES)["owners"] = ["ana@example.com"]
    driver.publish()
    driver.locked = {STORES}
    catalog.model.hide(STORES, "city")
    driver.publish()
    table = ingested(crawler, "STORES")
    assert "description" not in table["columns"][1]
    assert (table["description"], table["owners"][0]["name"]) == ("Our branches.", "ana")
    catalog.model.hide(STORES)
    driver.publish()
    table = ingested(crawler, "STORES")
    assert (table["description"], table["owners"]) == (COMMENT, [])
