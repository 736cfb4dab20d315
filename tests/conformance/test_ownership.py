"""We change what is ours, all of it, and nothing else."""

import pytest

from provisa_dagster.problems import BadInput
from tests.conformance.shop import ORDERS, STORES, tag
from tests.conformance.trial import needs
from tests.publishing import about, succeeded
from tests.servers.view import Ability

THEIRS = "Made by another team."


@needs(Ability.ADD_TAG)
def test_a_stewards_tag_survives_our_changes(catalog):
    catalog.publish()
    catalog.view.add_tag(STORES, "reviewed")
    catalog.model.table(STORES).update(description="Where we sell.", alias="branches")
    for ours in (["seasonal"], []):
        catalog.model["tag_assignments"] = [tag(name, STORES) for name in ours]
        catalog.publish()
        due = ["reviewed", *ours] if catalog.can(Ability.TAGS) else ["reviewed"]
        assert sorted(catalog.table(STORES).tags) == due


@needs(Ability.ADD_OWNER)
def test_a_stewards_owner_survives_our_changes(catalog):
    catalog.publish()
    catalog.view.add_owner(STORES, "retail-steward")
    catalog.model.table(STORES)["description"] = "Where we sell."
    catalog.publish()
    assert catalog.table(STORES).owners.count("retail-steward") == 1


@needs(Ability.EDIT_DESCRIPTION)
def test_an_edited_description_is_put_back(catalog):
    catalog.publish()
    catalog.view.edit_description(STORES, THEIRS)
    assert catalog.table(STORES).description == THEIRS
    catalog.publish()
    assert catalog.table(STORES).description == "Our branches."


@needs(Ability.EDIT_DESCRIPTION)
def test_a_description_that_the_model_does_not_state_is_left_alone(catalog):
    del catalog.model.table(STORES)["description"]
    catalog.publish()
    catalog.view.edit_description(STORES, THEIRS)
    catalog.model.column(STORES, "city")["description"] = "The nearest one."
    catalog.publish()
    assert catalog.table(STORES).description == THEIRS


@needs(Ability.REMOVE_TAG)
def test_a_tag_of_ours_that_was_taken_off_is_put_back(catalog):
    catalog.publish()
    catalog.view.remove_tag(STORES, "audited")
    assert not catalog.table(STORES).tags
    catalog.publish()
    assert list(catalog.table(STORES).tags) == ["audited"]


@needs(Ability.DELETE_TABLE)
def test_a_table_deleted_in_the_catalog_is_put_back(catalog):
    catalog.publish()
    before = catalog.holdings()
    catalog.view.delete_table(ORDERS)
    assert ORDERS not in catalog.names()
    catalog.publish()
    assert catalog.holdings() == before


@pytest.fixture
def squatted(catalog):
    """Somebody else's table stands where our `STORES` would go."""
    catalog.view.prepare(catalog.model)
    catalog.view.create_unmarked(STORES, THEIRS)
    yield catalog
    if STORES in catalog.names():
        catalog.view.delete_table(STORES)


@needs(Ability.CREATE_UNMARKED)
def test_an_unmarked_table_is_refused_and_never_touched(squatted):
    theirs = squatted.table(STORES)
    report = squatted.try_publish()
    assert not report.ok
    assert any("adopt" in message for message in about(report.errors, STORES))
    assert squatted.names() == squatted.due()
    assert squatted.table(STORES) == theirs
    succeeded(squatted.retire())
    assert squatted.view.tables() == [theirs]


@needs(Ability.CREATE_UNMARKED | Ability.ADOPT)
def test_an_unmarked_table_is_taken_over_with_adopt(squatted):
    (target,) = squatted.settings["metadata_export"]["targets"]
    target["adopt"] = True
    squatted.publish()
    assert squatted.table(STORES).description != THEIRS
    del target["adopt"]
    squatted.model.remove_table(STORES)
    squatted.publish()
    assert squatted.names() == squatted.due()


@needs(Ability.MARKS)
def test_a_lost_store_makes_no_duplicates_and_still_retires(catalog):
    catalog.publish()
    before = catalog.holdings()
    catalog.lose_store()
    catalog.publish()
    assert catalog.holdings() == before
    catalog.lose_store()
    catalog.model.remove_table(STORES)
    catalog.publish()
    assert catalog.names() == catalog.due()
    catalog.lose_store()
    succeeded(catalog.retire())
    assert not any(catalog.holdings().values()), catalog.holdings()


@needs(fake=True)
def test_a_wiped_catalog_is_filled_again(catalog):
    catalog.publish()
    before = catalog.holdings()
    catalog.fake.wipe()
    assert catalog.names() == []
    catalog.publish()
    assert catalog.holdings() == before


@needs(Ability.MARKS, fake=True)
def test_a_catalog_restored_from_a_backup_catches_up(catalog):
    catalog.publish()
    backup = catalog.fake.save()
    catalog.model.remove_table(STORES)
    catalog.model.add_table("returns")
    catalog.model.table(ORDERS)["description"] = "One row for each basket."
    catalog.publish()
    current = catalog.holdings()
    catalog.fake.restore(backup)
    assert STORES in catalog.names()
    catalog.publish()
    assert catalog.holdings() == current


def test_another_orgs_assets_are_untouched(catalog):
    neighbour = catalog.neighbour()
    neighbour.model.add_table("returns")
    neighbour.publish()
    theirs = neighbour.holdings()
    catalog.publish()
    assert catalog.names() == catalog.due()
    assert neighbour.holdings() == theirs
    succeeded(catalog.retire())
    assert neighbour.holdings() == theirs


@needs(Ability.MARKS)
def test_another_org_that_claims_our_namespace_changes_nothing(catalog):
    catalog.publish()
    ours = catalog.holdings()
    intruder = catalog.neighbour()
    intruder.configure(namespace=catalog.org_id)
    intruder.model.remove_table(STORES)
    intruder.model.table(ORDERS)["description"] = THEIRS
    assert not intruder.try_publish().ok
    intruder.retire()
    assert catalog.holdings() == ours


def test_a_model_that_does_not_load_changes_nothing(catalog):
    catalog.publish()
    before = catalog.holdings()
    catalog.model.remove_table(STORES)
    catalog.model.table(ORDERS)["domain_id"] = "no-such-domain"
    with pytest.raises(BadInput):
        catalog.try_publish()
    catalog.model.table(ORDERS)["domain_id"] = "sales"
    assert catalog.holdings() == before
