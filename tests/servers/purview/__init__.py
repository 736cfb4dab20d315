"""Microsoft Purview: a fake of it with Entra and Graph, and a view of that or of a tenant."""

from tests.servers import atlas
from tests.servers.harness import Harness
from tests.servers.purview.fake import FakePurview
from tests.servers.purview.view import PurviewView

HARNESS = Harness(
    abilities=atlas.HARNESS.abilities,
    view=PurviewView,
    fake=FakePurview,
    inapplicable=atlas.HARNESS.inapplicable,
)
