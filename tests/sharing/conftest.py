import httpx
import pytest

from tests.browser import browser, open_page, page  # noqa: F401


@pytest.fixture
def rest(server):
    """Another tool's connection to the server that the browser uses."""
    with httpx.Client(base_url=server, timeout=60) as client:
        yield client
