import os
import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.conformance.trial", "tests.publishing")

SHARED = Path(os.environ.get("PROVISA_TEST_SHARED", Path(__file__).parents[2] / "shared"))


def pytest_configure():
    # A background job ignores SIGINT. Dagster copies that to SIGTERM, and children inherit both.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """Finds a third-party file that is kept beside the checkout, never in it."""

    def find(name):
        path = SHARED / name
        if not path.exists():
            reason = f"needs the third-party file {name} in ../shared"
            if os.environ.get("CI"):
                pytest.fail(reason)
            pytest.skip(reason)
        return path

    return find


@pytest.fixture(autouse=True)
def isolated_state(tmp_path_factory, monkeypatch):
    """No test reads the developer's own orgs, store or engine."""
    for name in list(os.environ):
        if name.startswith(("PROVISA_DAGSTER_", "PROVISA_ENGINE", "DAGSTER_")) or name == "ORG_ID":
            monkeypatch.delenv(name)
    monkeypatch.setenv("PROVISA_DAGSTER_HOME", str(tmp_path_factory.mktemp("state") / "home"))
