"""What others said is read back, what we published is not, and a failed read is never "gone"."""

from contextlib import suppress

from provisa_dagster.catalogs.readback import Unread
from provisa_dagster.transport.failures import CatalogError
from tests.conformance.shop import CUSTOMERS, MARKER, ORDERS, STORES
from tests.conformance.trial import declaring, needs
from tests.servers.view import Ability

AWKWARD = 'Shops <b>&amp; "kiosks"</b> — 100% ours {{x}}'


def folded(names):
    """Some catalogs change a name's case, or put it in a group."""
    return [name.casefold().rpartition(".")[2] for name in names]


@declaring("reads_back")
def test_nothing_that_we_published_is_read_back_as_the_catalogs(catalog, driver):
    catalog.model.table(ORDERS)["owners"] = ["ana@example.com"]
    driver.publish()
    for table, answer in driver.answers(*catalog.due()).items():
        stated = catalog.model.table(table)
        said = [(stated, answer.itself)]
        said += [(catalog.model.column(table, name), x) for name, x in answer.columns.items()]
        for ours, theirs in said:
            assert theirs.description in (None, ours["description"])
            assert (theirs.tags, theirs.terms, theirs.owners) == ((), (), ())
        assert MARKER not in repr(answer)


@declaring("reads_back")
@needs(Ability.DESCRIPTIONS)
def test_a_description_is_read_back_as_the_model_wrote_it(catalog, driver):
    catalog.model.table(STORES)["description"] = AWKWARD
    driver.publish()
    assert driver.read(STORES).itself.description == AWKWARD


@declaring("reads_back")
@needs(http=True)
def test_reading_writes_nothing(catalog, driver):
    driver.publish()
    catalog.fake.forget_requests()
    driver.read(ORDERS)
    assert catalog.fake.writes == []


@declaring("reads_back")
@needs(Ability.EDIT_DESCRIPTION)
def test_a_stewards_descriptions_are_read_back(catalog, driver):
    driver.publish()
    catalog.view.edit_description(STORES, "Where we sell.")
    assert driver.read(STORES).itself.description == "Where we sell."
    if catalog.can(Ability.COLUMNS):
        catalog.view.edit_column_description(STORES, "city", "The nearest one.")
        columns = driver.read(STORES).columns
        assert columns["city"].description == "The nearest one."
        assert columns["id"].description == "The id of the record."


@declaring("reads_back")
@needs(Ability.ADD_TAG)
def test_a_stewards_tag_is_read_back_without_ours(catalog, driver):
    driver.publish()
    catalog.view.add_tag(STORES, "reviewed")
    driver.publish()
    assert folded(driver.read(STORES).itself.tags) == ["reviewed"]


@declaring("reads_back")
@needs(Ability.ADD_OWNER)
def test_a_stewards_owner_is_read_back(catalog, driver):
    driver.publish()
    catalog.view.add_owner(STORES, "retail-steward")
    owners = driver.read(STORES).itself.owners
    assert [owner.partition("@")[0] for owner in owners] == ["retail-steward"]


@declaring("reads_back")
@needs(Ability.ADD_TAG | Ability.COLUMN_TAGS)
def test_a_stewards_column_tag_is_read_back_without_ours(catalog, driver):
    driver.publish()
    catalog.view.tag_column(CUSTOMERS, "loyalty_tier", "PII.Sensitive")
    driver.publish()
    columns = driver.read(CUSTOMERS).columns
    assert [tag.casefold() for tag in columns["loyalty_tier"].tags] == ["pii.sensitive"]
    assert columns["email"].tags == ()


@declaring("classifies")
def test_a_classification_goes_with_its_tag(catalog, driver):
    driver.publish()
    catalog.view.tag_column(STORES, "city", "PII.Sensitive")
    assert driver.read(STORES).columns["city"].tags == ("PII.Sensitive",)
    catalog.view.untag_column(STORES, "city", "PII.Sensitive")
    assert driver.read(STORES).columns["city"].tags == ()


@declaring("reads_back")
@needs(Ability.TERMS | Ability.COLUMNS)
def test_a_stewards_link_to_our_term_is_read_back_by_its_bare_name(catalog, driver):
    driver.publish()
    catalog.view.link_term(ORDERS, "amount", "loyalty tier")
    driver.publish()
    assert driver.read(ORDERS).columns["amount"].terms == ("loyalty tier",)


@declaring("reads_back")
@needs(Ability.COLUMNS)
def test_a_column_that_is_now_withheld_is_not_read_back(catalog, driver):
    driver.publish()
    catalog.model.hide(STORES, "city")
    assert list(driver.read(STORES).columns) == ["id"]


@declaring("reads_back")
@needs(Ability.DELETE_TABLE)
def test_a_deleted_table_is_absent_and_the_others_are_read(catalog, driver):
    driver.publish()
    catalog.view.delete_table(STORES)
    answers = driver.answers(STORES, ORDERS)
    assert answers[STORES].absent
    assert not isinstance(answers[ORDERS], Unread)


@declaring("reads_back")
@needs(Ability.CREATE_UNMARKED)
def test_another_teams_table_of_the_same_name_is_not_read(catalog, driver):
    catalog.view.prepare(catalog.model)
    catalog.view.create_unmarked(STORES, "Made by another team.")
    try:
        assert isinstance(driver.answers(STORES)[STORES], Unread)
    finally:
        catalog.view.delete_table(STORES)


@declaring("reads_back")
@needs(http=True)
def test_a_failed_read_is_not_an_absent_or_an_empty_table(catalog, driver):
    catalog.configure(retries=0)
    driver.publish()
    with driver.connected() as (_, scoped, client, ledger):
        catalog.fake.faults.fail_reads = ""
        with suppress(CatalogError):
            (answer,) = client.read_back(scoped.snapshot, [STORES], ledger.bindings())
            assert isinstance(answer, Unread)
            assert not answer.absent
    assert catalog.fake.statuses[500]


@declaring("reads_back")
@needs(Ability.ADD_OWNER)
def test_a_tables_owners_come_and_go_beside_a_stewards(catalog, driver):
    def owners():
        return " ".join(catalog.table(STORES).owners)

    catalog.model.table(STORES)["owners"] = ["ana@example.com"]
    driver.publish()
    assert owners().count("ana") == 1
    catalog.view.add_owner(STORES, "retail-steward")
    catalog.model.table(STORES)["owners"] = list(driver.read(STORES).itself.owners)
    driver.publish()
    assert (owners().count("ana"), owners().count("retail-steward")) == (0, 1)
    del catalog.model.table(STORES)["owners"]
    driver.publish()
    assert owners().count("retail-steward") == 1
