import pytest

from tests.globe.harness import open_globe


@pytest.fixture(scope="module")
def opened_globe(browser):
    with open_globe(browser) as globe:
        yield globe


@pytest.fixture
def globe(opened_globe):
    """The module's globe, with no layers."""
    yield opened_globe
    opened_globe.reset()
