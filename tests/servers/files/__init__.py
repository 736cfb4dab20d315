"""A temporary folder as a catalog."""

from tests.servers.files.folder import TemporaryFolder
from tests.servers.files.view import ABILITIES, FolderView
from tests.servers.harness import Harness

HARNESS = Harness(
    abilities=ABILITIES,
    view=FolderView,
    fake=TemporaryFolder,
    inapplicable={
        "test_a_description_that_the_model_does_not_state_is_left_alone": (
            "A file is ours as a whole, so that the same model always gives the same bytes."
        )
    },
)
