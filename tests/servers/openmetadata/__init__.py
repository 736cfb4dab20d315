"""OpenMetadata: a fake of it, and a view of that or of a server that a user names."""

from tests.servers.harness import Harness
from tests.servers.openmetadata.fake import FakeOpenMetadata
from tests.servers.openmetadata.view import OpenMetadataView
from tests.servers.view import Ability

HARNESS = Harness(
    abilities=~(Ability.SHARES_ROWS | Ability.STORED_ONLY),
    view=OpenMetadataView,
    fake=FakeOpenMetadata,
)
