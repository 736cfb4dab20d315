"""DataHub: a fake of it, and a view."""

from tests.servers.datahub.fake import FakeDataHub
from tests.servers.datahub.view import DataHubView
from tests.servers.harness import Harness
from tests.servers.view import Ability

HARNESS = Harness(
    abilities=~(Ability.CONTRACTS | Ability.SHARES_ROWS | Ability.STORED_ONLY),
    view=DataHubView,
    fake=FakeDataHub,
    inapplicable={
        "test_an_edited_description_is_put_back": "DataHub saves a steward's description in an "
        "aspect of its own, and shows that ahead of any publisher's"
    },
)
