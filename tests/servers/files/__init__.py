"""A temporary folder as a catalog."""

from tests.servers.files.folder import TemporaryFolder
from tests.servers.files.view import ABILITIES, FolderView
from tests.servers.harness import Harness

HARNESS = Harness(abilities=ABILITIES, view=FolderView, fake=TemporaryFolder)
