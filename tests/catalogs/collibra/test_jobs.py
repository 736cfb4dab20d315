"""An import job is followed to its end, and each failed command is told of its own asset."""

import pytest

from tests.conformance.shop import ORDERS, STORES, column
from tests.publishing import about
from tests.servers.collibra import vendor_model
from tests.servers.faults import REFUSED


def test_an_unchanged_model_starts_no_job(tenant, fake):
    tenant.model.table(STORES)["description"] = "  A <b> & c\r\n\nd "
    tenant.publish()
    tenant.lose_store()
    fake.forget_requests()
    tenant.publish()
    assert fake.writes == []


def test_a_job_that_fails_is_reported_with_its_reason_and_made_up_for(tenant, fake):
    tenant.publish()
    tenant.model.table(STORES)["description"] = "Where we sell."
    fake.job_fate = "fail"
    (error,) = tenant.try_publish().errors
    assert error.asset == STORES
    assert "(ERROR, FAILURE): could not acquire a lock" in error.message
    fake.job_fate = None
    tenant.publish()
    assert tenant.table(STORES).description == "Where we sell."


def test_a_job_that_never_ends_is_cancelled_and_none_starts_beside_it(tenant, fake):
    tenant.publish()
    tenant.model.table(STORES)["description"] = "Where we sell."
    tenant.model.column(ORDERS, "amount")["description"] = "In euros."
    tenant.configure(job_timeout_seconds=0.1)
    fake.job_fate = "hang"
    fake.jobs.clear()
    report = tenant.try_publish()
    (job,) = fake.jobs.values()
    assert job["state"] == "CANCELING"
    for table in (STORES, ORDERS):
        assert f"import job {job['id']} had not ended" in about(report.errors, table)[0]


@pytest.mark.parametrize(
    ("first_index", "names_commands", "most_errors"),
    [(0, True, 100), (1, True, 100), (0, False, 100), (1, False, 100), (1, True, 2)],
)
def test_refused_columns_are_named_however_the_job_counts(
    tenant, fake, first_index, names_commands, most_errors
):
    fake.first_index, fake.names_commands, fake.most_errors = (
        first_index,
        names_commands,
        most_errors,
    )
    fake.faults.refuse_writes = "unwelcome"
    refused = ["c2", "c3", "c5"]
    columns = [column(f"c{n}", description="unwelcome" * (f"c{n}" in refused)) for n in range(8)]
    table = tenant.model.add_table("mixed", columns)
    (error,) = tenant.try_publish().errors
    assert error.asset == table
    assert sorted(error.message.split("; ")) == [f"column {name}: {REFUSED}" for name in refused]
    assert tenant.columns(table) == ["c0", "c1", "c4", "c6", "c7"]


@pytest.mark.skipif(not vendor_model.is_installed(), reason="Collibra's clients are not installed")
def test_the_vendors_model_refuses_a_malformed_command():
    for wrong in ({"displayname": "a"}, {"attributes": {"Description": [{"value": 1}]}}):
        with pytest.raises(AssertionError):
            vendor_model.check_command({"resourceType": "Asset", **wrong})
