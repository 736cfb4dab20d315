from contextlib import ExitStack

import pytest

from tests.servers.files.folder import TemporaryFolder
from tests.servers.openlineage.fake import FakeMarquez


class Fakes(ExitStack):
    def marquez(self):
        return self.enter_context(FakeMarquez())

    def folder(self):
        return self.enter_context(TemporaryFolder())


@pytest.fixture(scope="module")
def fakes():
    """Starts catalogs, which last as long as the module's server."""
    with Fakes() as started:
        yield started


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("serving")
