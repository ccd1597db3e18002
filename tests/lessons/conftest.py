from functools import partial

import pytest

from tests.lessons.playing import Scene


@pytest.fixture
def scene(client):
    return partial(Scene, client)
