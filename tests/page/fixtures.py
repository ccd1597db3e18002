import pytest

from tests.page.lab import Lab


@pytest.fixture
def open_lab(open_page, rest):
    """Opens the first example, or a given run, once its picture is there."""

    def open_one(run=None, at="/runs/{}", **options):
        lab = Lab(open_page(**options), rest)
        lab.open(at.format(run.id) if run else "/")
        return lab

    return open_one


@pytest.fixture
def lab(open_lab):
    return open_lab()
