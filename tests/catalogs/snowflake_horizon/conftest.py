import pytest

from tests.conformance.trial import Trial
from tests.servers.snowflake_horizon import HARNESS


class Account(Trial):
    """The shop, published as the namespace `acme`."""

    @property
    def target(self):
        return self.settings["metadata_export"]["targets"][0]

    @property
    def state(self):
        return self.fake.state

    def product(self, name):
        (found,) = (each for each in self.model["data_products"] if each["id"] == name)
        return found

    def listing(self, product):
        return self.state.listings[f"ACME_{product.upper()}_LISTING"]

    def sent_by(self, action):
        self.fake.forget_requests()
        action()
        return self.fake.ddl()


@pytest.fixture
def account(tmp_path):
    with HARNESS.fake() as fake:
        settings = fake.settings()
        settings["catalogs"][0] |= {"id": "horizon", "namespace": "acme", "retries": 0}
        settings["metadata_export"]["targets"][0]["catalog"] = "horizon"
        account = Account(tmp_path, HARNESS, settings, fake)
        yield account
        account.view.close()
