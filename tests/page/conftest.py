import pytest

from tests.api.conftest import api, fakes, marquez, shop  # noqa: F401
from tests.page.admin import Admin
from tests.serving.browser import browser_page


@pytest.fixture(scope="package")
def browser_context():
    with browser_page(reduced_motion="reduce", locale="en-US") as page:
        yield page.context


@pytest.fixture
def admin(browser_context):
    """Ask for it after the server, so that the page is closed first."""
    with browser_context.new_page() as page:
        opened = Admin(page)
        yield opened
    assert opened.complaints == []
