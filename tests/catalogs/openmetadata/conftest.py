import pytest

from tests.conformance.trial import Trial
from tests.servers.openmetadata import HARNESS
from tests.servers.openmetadata.account import Account
from tests.servers.openmetadata.fake import STEWARD, FakeOpenMetadata, FakeWithPersonalToken

with_either_token = pytest.mark.parametrize(
    "fake", [FakeOpenMetadata, FakeWithPersonalToken], ids=["bot", "person"], indirect=True
)


@pytest.fixture
def fake(request):
    with getattr(request, "param", FakeOpenMetadata)() as server:
        yield server


@pytest.fixture
def catalog(fake, tmp_path):
    """The shop model, ready to publish to the fake."""
    trial = Trial(tmp_path, HARNESS, fake.settings(), fake)
    yield trial
    trial.view.close()


@pytest.fixture
def sign_in(fake):
    accounts = []

    def account(name):
        accounts.append(Account(fake.url, fake.token(name)))
        return accounts[-1]

    yield account
    for each in accounts:
        each.http.close()


@pytest.fixture
def steward(sign_in):
    return sign_in(STEWARD)
