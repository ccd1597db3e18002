from functools import partial

import pytest

from tests.browser import browser, open_page, page  # noqa: F401
from tests.lessons.playing import Scene


@pytest.fixture
def scene(client):
    return partial(Scene, client)
