import pytest

from tests.browser import Window
from tests.installation import Installation
from tests.journeys import people


@pytest.fixture(scope="package")
def windows(tmp_path_factory, chromium):
    """Four browsers on one `serve`, where each journey makes a project and a team of its own."""
    installation = Installation(tmp_path_factory.mktemp("journeys")).migrated()
    try:
        installation.serve()
        opened = [Window(chromium, base_url=installation.url) for _ in range(4)]
        people.create_account(opened[0].page, installation.links[0], "admin")
        yield opened
        for window in opened:
            window.page.context.close()
    finally:
        installation.stop()


@pytest.fixture
def pages(windows):
    """The admin's page at the list of projects, and three on which nobody is signed in."""
    admin, *others = (window.page for window in windows)
    admin.goto("/")
    yield admin, *others
    for page in others:
        page.goto("about:blank")
        page.context.clear_cookies()
    assert [error for window in windows for error in window.take_errors()] == []
